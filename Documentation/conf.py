# SPDX-License-Identifier: GPL-2.0
"""Sphinx's settings for the manual."""

from pathlib import Path

_dkms_conf: str = (Path(__file__).parent.parent / "dkms.conf").read_text()

project: str = "netdropmon"
release: str = _dkms_conf.split('PACKAGE_VERSION="')[1].split('"')[0]
exclude_patterns: list[str] = ["output"]
highlight_language: str = "none"
html_show_copyright: bool = False

# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# The start-up file of "make shell".
# shellcheck source=tools/vm/guest/network.sh
. tools/vm/guest/network.sh

stty rows "$LINES" columns "$COLUMNS"
PS1='guest:\w# '
make_network
insmod "$NETDROPMON_KO" || exit 125
cat <<END

Linux $(uname -r), with netdropmon loaded.
Namespaces client (192.0.2.1) and server (192.0.2.2) are wired together. Try:

    inside client ping -c 3 192.0.2.2
    inside client bash -c 'echo hello >/dev/udp/192.0.2.2/9'
    netdropmon why

"exit" powers off, and undoes all changes to files outside /run/job.

END

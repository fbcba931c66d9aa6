# SPDX-License-Identifier: GPL-2.0
"""usage: trial.py REPORTER FIRST-SEED ROUNDS

Sends random packets through random rulesets, and compares the rules that the
reporter names with those whose counters rose. The packets of a batch have sizes
of LEAST_SIZE + 1, 2, 4 and so on, so a rule's count of bytes tells which it saw.

Prints "wrong: ..." for each wrong answer, and then a line of totals for each view:

    full       with all that the module tells
    released   without flow_details, which the first release's module lacks
    uncounted  with the counters taken out of nft's rules
"""
import collections
import os
import random
import re
import shutil
import sys
import tempfile

from network import LEAST_SIZE, Network, run
from rules import Ruleset, policy_name

TOOLS = [["nft"], ["iptables-nft"], ["iptables-legacy"],
         ["nft", "iptables-nft", "iptables-legacy"]]
BATCH, BATCHES = 15, 5
MODULE = "/sys/kernel/debug/netdropmon"
COUNTERS = [r'counter packets (?P<packets>\d+) bytes (?P<bytes>\d+) .*comment "(?P<name>r\d+)"',
            r"\[(?P<packets>\d+):(?P<bytes>\d+)\] .*--comment (?P<name>r\d+)"]


def read_tables(text):
    tables = {}
    for section in re.split(r"^\[", text, flags=re.M)[1:]:
        name, *lines = filter(None, section.split("\n"))
        columns = lines[0].split() if lines else []
        tables[name.split("]")[0]] = [dict(zip(columns, line.split())) for line in lines[1:]]
    return tables


def name_of(rule):
    if rule["ACTION"] == "policy":
        return policy_name(rule["TOOL"].replace("6", ""), rule["TABLE"], rule["CHAIN"])
    if not re.search(rf"{rule['COMMENT']}\b", rule["WORDS"]):
        return f"{rule['COMMENT']} in the words {rule['WORDS']}"
    return rule["COMMENT"]


def number_of(flow):
    if flow["SPORT"] != "-":
        return int(flow["SPORT"]) % 1000
    return int(flow["ICMP"].split("/")[1]) if flow["ICMP"] != "-" else None


def grade(verdict, rules, culprit):
    named = [name_of(rules[rule]) for rule in verdict["RULES"].split(",") if rule != "-"]
    if not named:
        return "wrong" if culprit and verdict["EXPLAINS"] == "no" else "unnamed", named
    if verdict["EXPLAINS"] == "yes" and culprit not in named and \
            len(named) == int(verdict["NR_RULES"]):
        return "wrong", named
    if culprit and culprit not in named and len(named) == int(verdict["NR_RULES"]):
        return "wrong", named
    return "exact" if verdict["EXPLAINS"] == "yes" and len(named) == 1 else "one_of", named


class Round:
    def __init__(self, reporter, seed, totals):
        self.reporter, self.seed, self.totals = reporter, seed, totals
        self.rng = random.Random(seed)
        self.tools = TOOLS[seed % len(TOOLS)]
        self.network = Network(self.rng.random() < 0.4, self.rng.random() < 0.5)
        self.ruleset = Ruleset(self.rng, self.network, self.tools)
        self.packets = [self.network.random_packet(self.rng, i) for i in range(BATCH * BATCHES)]
        self.counts = collections.defaultdict(int)
        self.culprits = {}

    def program(self, tool):
        return tool.replace("ip", "ip6") if self.network.ipv6 else tool

    def load(self):
        run("nft", "table inet track { chain c { ct state new; }; }")
        for packet in self.packets:
            if packet.proto != "icmp" and self.rng.random() < 0.3:
                self.network.open_connection(packet)
        self.network.settle()
        if self.tools != ["nft"]:
            run("ipset", "restore", text=self.ruleset.ipsets())
        for tool in self.tools:
            command = ["nft", "-f", "-"] if tool == "nft" else [f"{self.program(tool)}-restore"]
            run(*command, text=self.ruleset.script(tool))

    def read_counters(self):
        """For each rule, a bit for each packet that it has counted since the last call."""
        seen = collections.defaultdict(int)
        for tool in self.tools:
            listing = run("nft", "list", "ruleset") if tool == "nft" else \
                run(f"{self.program(tool)}-save", "-c")
            for found in re.finditer(COUNTERS[tool != "nft"], listing):
                name = found["name"]
                count = int(found["bytes"]) - LEAST_SIZE * int(found["packets"])
                seen[name] |= count - self.counts[name]
                self.counts[name] = count
        return seen

    def culprit(self, seen, bit):
        for group in self.ruleset.groups:
            for name in group.drops:
                if seen[name] & bit:
                    return name
            for entry, policy in group.entries.items():
                if seen[entry] & bit and not any(seen[name] & bit for name in group.accepts):
                    return policy
        return None

    def send(self):
        for first in range(0, len(self.packets), BATCH):
            batch = self.packets[first:first + BATCH]
            for i, packet in enumerate(batch):
                packet.size = LEAST_SIZE + (1 << i)
                self.network.send(packet)
            self.network.settle()
            seen = self.read_counters()
            for i, packet in enumerate(batch):
                self.culprits[packet.number] = self.culprit(seen, 1 << i)

    def score(self, view, folder):
        tables = read_tables(run("env", f"NETDROPMON_DIR={folder}", self.reporter, "save", "-"))
        for unread in tables["unread"]:
            print("#", *unread.values())
        rules = {rule["RULE"]: rule for rule in tables["firewall_rules"]}
        verdicts = {number_of(verdict): verdict for verdict in tables["firewall_verdicts"]}
        for number, culprit in self.culprits.items():
            result, named = "unnamed", []
            if number in verdicts:
                result, named = grade(verdicts[number], rules, culprit)
            if culprit or result == "wrong":
                self.totals[view][result] += 1
            if result == "wrong":
                print(f"wrong: seed {self.seed}, {view}: {culprit} dropped it, not {named}:",
                      self.packets[number], verdicts[number])

    def reset_module(self):
        with open("/sys/module/netdropmon/parameters/reset", "w", encoding="ascii") as file:
            file.write("1")

    def copy_module(self, folder):
        for name in ("status", "drops", "flows", "flow_details", "stacks"):
            shutil.copyfile(f"{MODULE}/{name}", f"{folder}/{name}")

    def play(self):
        self.load()
        self.reset_module()
        self.send()
        with tempfile.TemporaryDirectory() as folder:
            self.copy_module(folder)
            self.score("full", folder)
            os.rename(f"{folder}/flow_details", f"{folder}/hidden")
            self.score("released", folder)
            os.rename(f"{folder}/hidden", f"{folder}/flow_details")
            if self.tools == ["nft"]:
                script = self.ruleset.script("nft").replace(" counter ", " ")
                script = re.sub(r'^ *comment ".*"$', "", script, flags=re.M)
                script = re.sub(r"^(table .*) \{$", r"flush \1\n\1 {", script, flags=re.M)
                run("nft", "-f", "-", text=script)
                self.score("uncounted", folder)


def main(reporter, first, rounds, new_round=Round):
    totals = collections.defaultdict(collections.Counter)
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    for seed in range(int(first), int(first) + int(rounds)):
        new_round(reporter, seed, totals).play()
    for view, results in totals.items():
        print(view, *(f"{key}={results[key]}" for key in ("exact", "one_of", "unnamed", "wrong")))


if __name__ == "__main__":
    if len(sys.argv) != 4:
        sys.exit(__doc__)
    main(*sys.argv[1:])

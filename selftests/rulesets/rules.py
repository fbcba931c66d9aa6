# SPDX-License-Identifier: GPL-2.0
"""Random rulesets, for nft and for both kinds of iptables.

Every rule that ends a packet's way has a counter, and a comment that is its name.
A packet meets each group of chains at most once, so no counter sees it twice.
"""
from dataclasses import dataclass, field

from network import DEVICES_IN, DEVICES_OUT, MACS, PORTS, TOS, TTLS

ROUTED = ["input", "forward", "output"]
TRANSLATED = ["prerouting", "output", "postrouting"]
PRIORITIES = [-300, -150, 0, 0, 10, 200]
MARKS = [0, 1, 2, 3]


@dataclass
class Group:
    """Base chains of which a packet meets only one, and the chains behind them."""
    tool: str
    family: str
    table: str
    hooks: list
    kind: str = "filter"
    entries: dict = field(default_factory=dict)  # a counter's name: its chain's policy
    accepts: list = field(default_factory=list)
    drops: list = field(default_factory=list)

    @property
    def is_ip(self):
        return self.family not in ("bridge", "netdev")


class Matches:
    """Each method gives one match, as nft and as iptables write it, or None."""

    def __init__(self, rng, network, group):
        self.rng, self.network, self.group = rng, network, group
        self.ip = "ip6" if network.ipv6 else "ip"

    def sign(self):
        return ("!= ", "! ") if self.rng.random() < 0.2 else ("", "")

    def some(self, values, count=2):
        return [str(value) for value in self.rng.sample(values, count)]

    def address(self, end, pool):
        nft, ipt = self.sign()
        prefix = self.network.prefix_of(self.rng.choice(pool), self.rng.choice([0, 2, 8]))
        return f"{self.ip} {end}addr {nft}{prefix}", f"{ipt}-{end} {prefix}"

    def source(self):
        return self.address("s", self.network.sources)

    def destination(self):
        return self.address("d", self.network.destinations)

    def address_range(self):
        nft, ipt = self.sign()
        low, high = sorted(self.rng.sample(self.network.sources, 2))
        return (f"{self.ip} saddr {nft}{low}-{high}",
                f"-m iprange {ipt}--src-range {low}-{high}")

    def transport(self):
        nft, ipt = self.sign()
        proto = self.rng.choice(["tcp", "udp"])
        icmp = "icmpv6" if self.network.ipv6 else "icmp"
        low, high = sorted(self.rng.sample(PORTS, 2))
        ports = ",".join(self.some(PORTS, 3))
        return self.rng.choice([
            (f"meta l4proto {nft}{proto}", f"{ipt}-p {proto}"),
            (f"{proto} dport {nft}{low}", f"-p {proto} {ipt}--dport {low}"),
            (f"{proto} dport {nft}{low}-{high}", f"-p {proto} {ipt}--dport {low}:{high}"),
            (f"{proto} dport {nft}{{ {ports} }}", f"-p {proto} -m multiport {ipt}--dports {ports}"),
            (f"{proto} dport {{ 1-{low}, 30000-31000 }}",
             f"-p {proto} -m multiport --ports 1:{low},30000:31000"),
            (f"{proto} sport < 2000", f"-p {proto} --sport 0:1999"),
            (f"tcp flags & (syn|ack) {nft or '== '}syn", f"-p tcp {ipt}--tcp-flags SYN,ACK SYN"),
            (f"{icmp} type {nft}echo-request", f"-p {icmp} {ipt}--{icmp}-type echo-request"),
        ])

    def device(self, nft_key, option, names):
        nft, ipt = self.sign()
        name = self.rng.choice(names)
        return self.rng.choice([
            (f'{nft_key}name {nft}"{name}"', f"{ipt}{option} {name}"),
            (f"{nft_key} {nft}{name}", f"{ipt}{option} {name}"),
            (f'{nft_key}name {nft}"{name[:2]}*"', f"{ipt}{option} {name[:2]}+"),
        ])

    def input_device(self):
        return self.device("iif", "-i", DEVICES_IN)

    def output_device(self):
        return self.device("oif", "-o", DEVICES_OUT)

    def bridge_port(self):
        _, ipt = self.sign()
        tests = ["--physdev-in port0", "--physdev-is-bridged", "--physdev-is-in"]
        if "output" in self.group.hooks:
            return None, None
        return None, f"-m physdev {ipt}{self.rng.choice(tests)}"

    def mark(self):
        nft, ipt = self.sign()
        mask = self.rng.choice(MARKS[1:])
        value = self.rng.choice(MARKS) & mask
        return (f"meta mark & {mask} {nft or '== '}{value}", f"-m mark {ipt}--mark {value}/{mask}")

    def ttl(self):
        ttl = self.rng.choice(TTLS)
        nft, ipt = self.rng.choice([("<", "lt"), (">", "gt"), ("==", "eq")])
        if self.network.ipv6:
            return f"ip6 hoplimit {nft} {ttl}", f"-m hl --hl-{ipt} {ttl}"
        return f"ip ttl {nft} {ttl}", f"-m ttl --ttl-{ipt} {ttl}"

    def dscp(self):
        nft, ipt = self.sign()
        dscp = self.rng.choice(TOS) >> 2
        return f"{self.ip} dscp {nft}{dscp}", f"-m dscp {ipt}--dscp {dscp}"

    def length(self):
        most = self.rng.choice([110, 400, 3000])
        return f"meta length <= {most}", f"-m length --length 0:{most}"

    def mac(self):
        nft, ipt = self.sign()
        mac = self.rng.choice(MACS)
        is_inbound = not {"output", "postrouting"} & set(self.group.hooks)
        return f"ether saddr {nft}{mac}", f"-m mac {ipt}--mac-source {mac}" if is_inbound else None

    def in_set(self):
        nft, ipt = self.sign()
        return self.rng.choice([
            (f"{self.ip} saddr {nft}@hosts", f"-m set {ipt}--match-set hosts src"),
            (f"{self.ip} saddr {nft}@nets", f"-m set {ipt}--match-set nets src"),
            (f"{self.ip} daddr . th dport {nft}@services",
             f"-m set {ipt}--match-set services dst,dst"),
            (f"{self.ip} saddr {nft}@seen", f"-m set {ipt}--match-set seen src"),
            (f"{self.ip} saddr . th dport {nft}@spans", "-m recent --rcheck"),
        ])

    def origin(self):
        nft, ipt = self.sign()
        return self.rng.choice([
            (f"meta pkttype {nft}host", f"-m pkttype {ipt}--pkt-type unicast"),
            (f"meta skuid {nft}0", None),
            (f"{self.ip} version {nft}4", None),
            ("exthdr frag missing", "-m frag --fragfirst") if self.network.ipv6 else (None, None),
            ("rt type 0", "-m rt ! --rt-type 0") if self.network.ipv6 else (None, None),
        ])

    def unknowable(self):
        return self.rng.choice([
            ("limit rate 1/hour burst 4 packets", "-m limit --limit 1/hour --limit-burst 4"),
            ("numgen inc mod 2 == 0", "-m statistic --mode nth --every 2 --packet 0"),
            ("@nh,640,8 & 1 == 1", "-m u32 --u32 80&1=1"),
        ])

    def connection(self):
        if not self.group.is_ip:
            return None, None
        nft, ipt = self.sign()
        states = ",".join(self.some(["new", "established", "invalid", "untracked"],
                                    self.rng.choice([1, 2])))
        port = self.rng.choice(PORTS)
        direction = self.rng.choice(["original", "reply"])
        return self.rng.choice([
            (f"ct state {states}", f"-m conntrack {ipt}--ctstate {states.upper()}"),
            (f"ct state {nft}{{ {states} }}", f"-m state {ipt}--state {states.upper()}"),
            ("ct status dnat", f"-m conntrack {ipt}--ctstate DNAT"),
            (f"ct direction {direction}", f"-m conntrack --ctdir {direction.upper()}"),
            (f"ct original {self.ip} daddr {nft}{self.network.local}",
             f"-m conntrack {ipt}--ctorigdst {self.network.local}"),
            (None, f"-m conntrack {ipt}--ctorigdstport {port}"),
            (f"ct mark {nft}1", f"-m connmark {ipt}--mark 1"),
        ])

    def route(self):
        if not self.group.is_ip:
            return None, None
        nft, ipt = self.sign()
        if self.group.hooks == ["prerouting"] and self.rng.random() < 0.5:
            return "fib saddr . iif oif missing", "-m rpfilter --invert"
        return f"fib daddr type {nft}local", f"-m addrtype {ipt}--dst-type LOCAL"

    def pick(self, hook):
        """The matches of one rule, in the group's language. @hook is None in a called chain."""
        kinds = [self.source, self.destination, self.address_range, self.transport, self.mark,
                 self.ttl, self.dscp, self.length, self.mac, self.in_set, self.unknowable,
                 self.connection, self.route, self.bridge_port, self.origin]
        if hook == "output":
            kinds.append(lambda: ("meta skuid 0", f"-m owner {self.sign()[1]}--uid-owner 0"))
        if hook not in ("output", "postrouting"):
            kinds.append(self.input_device)
        if hook not in ("ingress", "prerouting", "input"):
            kinds.append(self.output_device)
        picked = [kind()[self.group.tool != "nft"]
                  for kind in self.rng.sample(kinds, self.rng.choice([1, 2, 2, 3]))]
        return " ".join(filter(None, picked)) or self.pick(hook)


class Ruleset:
    """The scripts that make a ruleset, and the groups that tell what its counters mean."""

    def __init__(self, rng, network, tools):
        self.rng, self.network = rng, network
        self.ip = "ip6" if network.ipv6 else "ip"
        self.groups, self.names = [], 0
        self.chains = {}  # (tool, family, table): {chain: (heading, rules)}
        self.hosts = rng.sample(network.sources, 4)
        self.nets = [network.prefix_of(rng.choice(network.sources), 2)]
        self.services = [(to, port) for to in rng.sample(network.destinations, 3)
                         for port in rng.sample(PORTS, 3)]
        for tool in tools:
            for group in self.plan(tool):
                self.add_group(group)

    def plan(self, tool):
        if tool == "nft":
            family = self.rng.choice(["inet", self.ip])
            groups = [Group(tool, family, "one", ["prerouting"]),
                      Group(tool, family, "one", ["postrouting"]),
                      Group(tool, family, "one", ROUTED),
                      Group(tool, "inet", "two", ROUTED),
                      Group(tool, "inet", "two", ["prerouting"]),
                      Group(tool, "netdev", "three", ["ingress"]),
                      Group(tool, "bridge", "four", ["prerouting"]),
                      Group(tool, "bridge", "four", ["forward"])]
            nat = Group(tool, self.ip, "five", TRANSLATED, "nat")
        else:
            groups = [Group(tool, self.ip, "filter", ROUTED),
                      Group(tool, self.ip, "raw", ["prerouting"]),
                      Group(tool, self.ip, "mangle", ["prerouting"]),
                      Group(tool, self.ip, "mangle", self.rng.choice([ROUTED, ["forward"]])),
                      Group(tool, self.ip, "mangle", ["postrouting"])]
            nat = Group(tool, self.ip, "nat", TRANSLATED, "nat")
        return [group for group in groups + [nat] if self.rng.random() < 0.6] or groups[:1]

    def name(self):
        self.names += 1
        return f"r{self.names}"

    @staticmethod
    def counted(group, name, matches, nft, ipt):
        if group.tool == "nft":
            return f'{matches} counter {nft} comment "{name}"'
        return f"{matches} -m comment --comment {name} {ipt}"

    def ending(self, group, matches):
        name, chance = self.name(), self.rng.random()
        (group.accepts if chance < 0.4 else group.drops).append(name)
        if chance < 0.4:
            return self.counted(group, name, matches, "accept", "-j ACCEPT")
        if chance < 0.55 and group.hooks == ROUTED and group.table not in ("raw", "mangle"):
            return self.counted(group, name, matches, "reject", "-j REJECT")
        return self.counted(group, name, matches, "drop", "-j DROP")

    def change(self, group):
        mark, bit = self.rng.choice(MARKS), self.rng.choice([1, 2])
        changes = [(f"meta mark set {mark}", f"-j MARK --set-mark {mark}"),
                   (f"meta mark set meta mark | {bit}", f"-j MARK --or-mark {bit}"),
                   (f"meta mark set meta mark ^ {bit}", f"-j MARK --xor-mark {bit}"),
                   (f"add @seen {{ {self.ip} saddr }}", "-j SET --add-set seen src"),
                   (f"meta mark set th dport map {{ 53: {bit}, 80-443: {mark} }}",
                    "-m recent --set")]
        if group.is_ip:
            changes += [("ct mark set meta mark", "-j CONNMARK --save-mark"),
                        ("meta mark set ct mark", "-j CONNMARK --restore-mark")]
        if group.table == "raw" or (group.table == "one" and group.hooks == ["prerouting"]):
            changes.append(("notrack", "-j CT --notrack"))
        if group.table == "mangle" or group.tool == "nft":
            changes.append((f"{self.ip} dscp set 10", "-j DSCP --set-dscp 10"))
        return self.rng.choice(changes)

    def call(self, callees):
        first, second = self.rng.choice(callees), self.rng.choice(callees)
        low, high = self.rng.sample(PORTS, 2)
        return self.rng.choice([
            (f"jump {first}", f"-j {first}"), (f"jump {first}", f"-j {first}"),
            (f"goto {first}", f"-g {first}"),
            (f"th dport vmap {{ {low}: jump {first}, {high}: goto {second} }}", f"-j {second}"),
            (f"{self.ip} saddr vmap {{ {self.nets[0]}: jump {first} }}", f"-g {second}"),
        ])

    def translation(self, hook):
        if hook == "postrouting":
            source, port = self.network.own_source, self.rng.choice(PORTS)
            return (f"udp dport {port} snat to {source}",
                    f"-p udp --dport {port} -j SNAT --to {source}")
        # A packet that the router sent to itself would meet some chains twice.
        targets = self.network.destinations[hook == "output":]
        to, port = self.rng.choice(targets), self.rng.choice(PORTS)
        target = f"[{to}]:{port}" if self.network.ipv6 else f"{to}:{port}"
        old = self.rng.choice(PORTS)
        return (f"udp dport {old} dnat to {target}", f"-p udp --dport {old} -j DNAT --to {target}")

    def rule(self, group, hook, callees):
        if group.kind == "nat":
            return self.translation(hook)[group.tool != "nft"]
        matches, chance = Matches(self.rng, self.network, group).pick(hook), self.rng.random()
        if chance < 0.3 and callees:
            action = self.call(callees)
            matches = matches if self.rng.random() < 0.7 else ""
        elif chance < 0.45:
            action = self.change(group)
        elif chance < 0.5:
            action = ("return", "-j RETURN")
        else:
            return self.ending(group, matches)
        return f"{matches} {action[group.tool != 'nft']}"

    def rules(self, group, hook, callees):
        return [self.rule(group, hook, callees) for _ in range(self.rng.randint(2, 5))]

    def base_chain(self, group, hook, callees):
        """Its first rule lets through what the test did not send, and its second counts."""
        drops = group.kind != "nat" and self.rng.random() < (0.4 if group.hooks == ROUTED else 0.05)
        policy, entry = "drop" if drops else "accept", self.name()
        rules = [self.counted(group, entry, "", "", "")] + self.rules(group, hook, callees)
        if group.tool != "nft":
            chain, heading = hook.upper(), policy.upper()
            rules.insert(0, f"! -d {self.network.tested} -j ACCEPT")
        else:
            chain = f"on_{hook}"
            where = "devices = { in0, in1, port0 }" if hook == "ingress" else ""
            priority = -100 if group.kind == "nat" else self.rng.choice(PRIORITIES)
            heading = f"type {group.kind} hook {hook} {where} priority {priority}; policy {policy};"
            rules[:0] = [f"meta protocol != {self.ip} accept"] * (not group.is_ip) + \
                [f"meta nfproto != ipv{6 if self.network.ipv6 else 4} accept"] * \
                (group.family == "inet") + [f"{self.ip} daddr != {self.network.tested} accept"]
        if drops:
            group.entries[entry] = policy_name(group.tool, group.table, chain)
        return chain, (heading, rules)

    def add_group(self, group):
        chains = self.chains.setdefault((group.tool, group.family, group.table), {})
        callees = []
        for _ in range(self.rng.randint(0, 4) if group.kind != "nat" else 0):
            name = f"c{self.name()}"
            chains[name] = ("", self.rules(group, None, callees))
            callees.append(name)
        chains.update(self.base_chain(group, hook, callees) for hook in group.hooks)
        self.groups.append(group)

    def nft_table(self, family, table, chains):
        address = f"ipv{6 if self.network.ipv6 else 4}_addr"
        hosts = ", ".join(map(str, self.hosts))
        services = ", ".join(f"{to} . {port}" for to, port in self.services)
        lines = [f"table {family} {table} {{",
                 f"set hosts {{ type {address}; elements = {{ {hosts} }}; }}",
                 f"set nets {{ type {address}; flags interval; elements = {{ {self.nets[0]} }}; }}",
                 f"set seen {{ type {address}; flags dynamic; size 99; }}",
                 f"set spans {{ type {address} . inet_service; flags interval;",
                 f"elements = {{ {self.nets[0]} . 50-500 }}; }}",
                 f"set services {{ type {address} . inet_service; elements = {{ {services} }}; }}"]
        for name, (heading, rules) in chains.items():
            lines += [f"chain {name} {{ {heading}", *rules, "}"]
        return lines + ["}"]

    @staticmethod
    def iptables_table(table, chains):
        return [f"*{table}",
                *(f":{name} {heading or '-'}" for name, (heading, _) in chains.items()),
                *(f"-A {name} {rule}" for name, (_, rules) in chains.items() for rule in rules),
                "COMMIT"]

    def script(self, tool):
        lines = []
        for (owner, family, table), chains in self.chains.items():
            if owner == tool:
                lines += self.nft_table(family, table, chains) if tool == "nft" else \
                    self.iptables_table(table, chains)
        return "\n".join(lines) + "\n"

    def ipsets(self):
        family = "family inet6" if self.network.ipv6 else ""
        return "\n".join([
            f"create hosts hash:ip {family}", *(f"add hosts {host}" for host in self.hosts),
            f"create nets hash:net {family}", f"add nets {self.nets[0]}",
            f"create seen hash:ip {family}",
            f"create services hash:ip,port {family}",
            *(f"add services {to},udp:{port}" for to, port in self.services), ""])


def policy_name(tool, table, chain):
    return f"the policy of {tool} {table} {chain}"

# SPDX-License-Identifier: GPL-2.0
#
# Conditions on one finding of "netdropmon why --json". Each is false if what
# it looks at is missing.

# So many packets, of that class.
def is($class; $count): .class == $class and .count == $count;
def is($class; $low; $high): .class == $class and .count >= $low and .count <= $high;

def has_flow($dst; $dport): any(.flows[]; .dst == $dst and .dport == $dport);
def has_flow($dst; $dport; $count):
	any(.flows[]; .dst == $dst and .dport == $dport and .estimate == $count);

# It names one firewall rule, which has those fields.
def by($fields): (.rules | length) == 1 and .rules[0] + $fields == .rules[0];

# Its words contain the regex. Look for a value that was read from the host,
# such as a name or a limit, and not for a phrase.
def quotes($regex): any(.title, .evidence[], .advice[]; test($regex));
def runs($regex): any(.commands[]; test($regex));
def warns($regex): any(.risks[]; test($regex));

# SPDX-License-Identifier: GPL-2.0
"""A router in a namespace of its own, and random packets for it.

    far0 --- in0 --+-- out0        far2 --- port0 -- br0 -- port1
    far1 --- in1 --+-- out1

Packets are written to the far ends, or sent by the router itself.
"""
import ctypes
import ipaddress
import socket
import struct
import subprocess
from dataclasses import dataclass, replace

DEVICES = ["in0", "in1", "port0", "out0", "out1", "port1"]
DEVICES_IN = ["in0", "in1", "port0", "br0"]
DEVICES_OUT = ["out0", "out1", "port1", "br0"]
MACS = ["02:00:00:00:01:01", "02:00:00:00:01:02"]
OWN_MAC, OTHER_MAC = "02:00:00:00:00:01", "02:00:00:00:00:02"
PORTS = [22, 53, 80, 443, 5000, 8080]
TOS = [0, 0, 40, 184]
TTLS = [5, 64, 200]
FIN, SYN, ACK = 1, 2, 16
CLONE_NEWNET = 0x40000000
LEAST_SIZE = 100


def run(*command, text=None):
    done = subprocess.run(command, input=text, capture_output=True, text=True, check=False)
    if done.returncode:
        raise RuntimeError(f"{' '.join(command)}: {done.stderr}")
    return done.stdout


def checksum(data):
    return struct.pack("!H", 0xffff - int.from_bytes(data + b"\0" * (len(data) % 2), "big") % 0xffff)


@dataclass
class Packet:
    """Its number is in its source port, or in its ICMP code."""
    number: int
    device: str  # None if the router sends it
    src: object
    dst: object
    proto: str
    sport: int
    dport: int
    flags: int
    ttl: int
    tos: int
    mac: str
    filler: int
    size: int = LEAST_SIZE

    def transport(self, room):
        ipv6 = self.src.version == 6
        if self.proto == "tcp":
            number, at = 6, 16
            head = struct.pack("!HHIIBBHI", self.sport, self.dport, 1, 1, 0x50, self.flags, 999, 0)
        elif self.proto == "udp":
            number, at, head = 17, 6, struct.pack("!HHHH", self.sport, self.dport, room, 0)
        else:
            number, at = 58 if ipv6 else 1, 2
            head = struct.pack("!BBHHH", 128 if ipv6 else 8, self.number, 0, self.number, 1)
        body = head.ljust(room, bytes([self.filler]))
        pseudo = self.src.packed + self.dst.packed + struct.pack("!HH", number, room)
        return number, body[:at] + checksum(body if number == 1 else pseudo + body) + body[at + 2:]

    def bytes(self):
        ends = self.src.packed + self.dst.packed
        if self.src.version == 6:
            number, body = self.transport(self.size - 40)
            return struct.pack("!IHBB", 6 << 28 | self.tos << 20, len(body), number,
                               self.ttl) + ends + body
        number, body = self.transport(self.size - 20)
        head = struct.pack("!BBHHHBB", 0x45, self.tos, self.size, 1, 0, self.ttl, number)
        return head + checksum(head + ends) + ends + body


class Network:
    def __init__(self, ipv6, bridges_call_ip):
        self.ipv6 = ipv6
        self.local, self.own_source = self.address(2, 0, 1), self.address(1, 9, 1)
        self.sources = [self.address(1, net, host) for net in (0, 1) for host in range(2, 8)]
        self.destinations = [self.local] + [self.address(2, net, host)
                                            for net in (1, 2) for host in (2, 5)]
        self.tested = self.prefix_of(self.local, 16)
        if ctypes.CDLL(None, use_errno=True).unshare(CLONE_NEWNET):
            raise OSError(ctypes.get_errno(), "unshare")
        self.set("ipv4/ip_forward", 1)
        self.set("ipv6/conf/all/forwarding", 1)
        for key in ("ipv4/conf/all/rp_filter", "ipv4/conf/default/rp_filter"):
            self.set(key, 0)
        run("ip", "-b", "-", text="\n".join(self.commands()) + "\n")
        for key in ("iptables", "ip6tables"):
            self.set(f"bridge/bridge-nf-call-{key}", int(bridges_call_ip))
        self.frames = socket.socket(socket.AF_PACKET, socket.SOCK_RAW, 0)
        self.raw = socket.socket(socket.AF_INET6 if ipv6 else socket.AF_INET, socket.SOCK_RAW,
                                 socket.IPPROTO_RAW)

    @staticmethod
    def set(key, value):
        with open(f"/proc/sys/net/{key}", "w", encoding="ascii") as file:
            file.write(str(value))

    def address(self, side, net, host):
        return ipaddress.ip_address(f"fd00::{side}:{net * 256 + host:x}" if self.ipv6 else
                                    f"10.{side}.{net}.{host}")

    @staticmethod
    def prefix_of(address, host_bits):
        return ipaddress.ip_network((address, address.max_prefixlen - host_bits), strict=False)

    def commands(self):
        yield "link add br0 type bridge mcast_snooping 0"
        for i, name in enumerate(DEVICES):
            yield f"link add {name} address {OWN_MAC} type veth peer name far{i}"
        for name in ("port0", "port1"):
            yield f"link set {name} master br0"
        for name in ["lo", *(f"far{i}" for i in range(len(DEVICES))), *DEVICES, "br0"]:
            yield f"link set {name} addrgenmode none"
            yield f"link set {name} mtu 20000 arp off up"
        yield f"address add {self.local} dev in0"
        yield f"address add {self.own_source} dev lo"
        for side, net, name in [(1, 0, "in0"), (1, 1, "in1"), (2, 1, "out0"), (2, 2, "out1")]:
            yield f"route add {self.prefix_of(self.address(side, net, 0), 8)} dev {name}"

    def random_packet(self, rng, number):
        device = rng.choice(["far0", "far0", "far1", "far1", "far2", None])
        is_routed = device in ("far0", "far1")
        return Packet(
            number, device, rng.choice(self.sources) if device else self.own_source,
            self.local if is_routed and rng.random() < 0.4 else rng.choice(self.destinations[1:]),
            rng.choice(["tcp", "udp", "udp", "icmp"]), rng.choice([1000, 40000]) + number,
            rng.choice(PORTS), rng.choice([SYN, SYN, ACK, SYN | ACK, SYN | FIN]),
            rng.choice(TTLS), rng.choice(TOS), rng.choice(MACS), rng.randrange(2))

    def send(self, packet):
        if packet.device:
            to = OTHER_MAC if packet.device == "far2" else OWN_MAC
            header = (to + packet.mac).replace(":", "") + ("86dd" if self.ipv6 else "0800")
            self.frames.sendto(bytes.fromhex(header) + packet.bytes(), (packet.device, 0))
            return
        try:
            self.raw.sendto(packet.bytes(), (str(packet.dst), 0))
        except PermissionError:
            pass  # The sender is told of a drop at the output hook.

    def open_connection(self, packet):
        """Sends what the packet will be the answer to."""
        self.send(replace(packet, device=None, src=packet.dst, dst=packet.src,
                          sport=packet.dport, dport=packet.sport, flags=SYN))

    @staticmethod
    def settle():
        """The caller keeps to one CPU, whose backlog has then had all earlier packets."""
        with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as echo:
            echo.settimeout(60)
            echo.bind(("127.0.0.1", 0))
            for _ in range(3):
                echo.sendto(b"", echo.getsockname())
                echo.recv(1)

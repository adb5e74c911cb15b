"""Short exchanges of an ordinary office network, between addresses reserved for documentation."""

import struct
from collections.abc import Callable
from dataclasses import dataclass
from random import Random

import layers
from layers import Endpoint, Host, ethernet, ip, tcp_connection, udp, with_checksum

ROUTER = Host.parse("02:00:00:00:00:01", "192.0.2.1")
SERVER = Host.parse("02:00:00:00:00:01", "198.51.100.80")
SERVER6 = Host.parse("02:00:00:00:00:01", "2001:db8:1::80")
EVERYONE = Host.parse("ff:ff:ff:ff:ff:ff", "255.255.255.255")
NETMASK = bytes([255, 255, 255, 0])
WORDS = ["archive", "calendar", "docs", "images", "mail", "news", "search", "wiki"]


@dataclass
class Scene:
    """What differs from one conversation to the next."""

    client: Host
    client6: Host
    port: int
    serial: int
    word: str

    @staticmethod
    def draw(random: Random) -> "Scene":
        number = random.randrange(10, 250)
        mac = f"02:00:00:00:01:{number:02x}"
        return Scene(Host.parse(mac, f"192.0.2.{number}"), Host.parse(mac, f"2001:db8::{number}"),
                     random.randrange(50000, 60000), random.randrange(1 << 16),
                     random.choice(WORDS))

    def ask(self, port: int, question: bytes, answer: bytes) -> list[bytes]:
        return [udp(self.client, self.port, SERVER, port, question),
                udp(SERVER, port, self.client, self.port, answer)]

    def connect(self, port: int, messages: list[bytes], over_ipv6: bool = False) -> list[bytes]:
        client, server = (self.client6, SERVER6) if over_ipv6 else (self.client, SERVER)
        return tcp_connection(Endpoint(client, self.port, self.serial << 12),
                              Endpoint(server, port, self.port << 12), messages)


def group(number: int) -> Host:
    return Host.parse(f"01:00:5e:00:00:{number:02x}", f"224.0.0.{number}")


def http(scene: Scene, over_ipv6: bool = False) -> list[bytes]:
    body = f"<!doctype html>\n<title>{scene.word}</title>\n<p>Page {scene.serial}</p>\n"
    request = (f"GET /{scene.word}/{scene.serial}.html HTTP/1.1\r\nHost: www.example.com\r\n"
               "Accept: text/html\r\nConnection: close\r\n\r\n")
    response = ("HTTP/1.1 200 OK\r\nContent-Type: text/html\r\n"
                f"Content-Length: {len(body)}\r\n\r\n{body}")
    return scene.connect(80, [request.encode(), response.encode()], over_ipv6)


def http_over_ipv6(scene: Scene) -> list[bytes]:
    return http(scene, over_ipv6=True)


def ssh(scene: Scene) -> list[bytes]:
    return scene.connect(22, [b"SSH-2.0-client\r\n", b"SSH-2.0-server\r\n"])


def bgp(scene: Scene) -> list[bytes]:
    def message(kind: int, body: bytes = b"") -> bytes:
        return b"\xff" * 16 + struct.pack("!HB", 19 + len(body), kind) + body

    def opening(system: int, host: Host) -> bytes:
        return message(1, struct.pack("!BHH4sx", 4, system, 180, host.address))

    origin, path, next_hop = b"\x40\1\1\0", b"\x40\2\4\2\1\xfb\xf0", b"\x40\3\4" + ROUTER.address
    attributes = origin + path + next_hop
    update = message(2, struct.pack("!HH", 0, len(attributes)) + attributes + b"\x18\xcb\0\x71")
    return scene.connect(179, [opening(64496, scene.client), opening(64497, SERVER), update,
                               message(4)])


def dns(scene: Scene) -> list[bytes]:
    def header(flags: int, answers: int) -> bytes:
        return struct.pack("!HHHH4x", scene.serial, flags, 1, answers)

    labels = [scene.word.encode(), b"example", b"com", b""]
    name = b"".join(bytes([len(label)]) + label for label in labels)
    kind, address = (28, SERVER6.address) if scene.serial % 2 else (1, SERVER.address)
    question = name + struct.pack("!HH", kind, 1)
    answer = struct.pack("!HHHIH", 0xC00C, kind, 1, 3600, len(address)) + address
    return scene.ask(53, header(0x0100, 0) + question, header(0x8180, 1) + question + answer)


def ntp(scene: Scene) -> list[bytes]:
    def message(mode: int, stratum: int) -> bytes:
        time = (3_900_000_000 + scene.serial) << 32
        return struct.pack("!BBbbII4s4Q", 4 << 3 | mode, stratum, 6, -20, 300, 900, ROUTER.address,
                           time, time + (1 << 28), time + (1 << 29), time + (1 << 30))

    return scene.ask(123, message(3, 3), message(4, 2))


def snmp(scene: Scene) -> list[bytes]:
    def field(tag: int, *parts: bytes) -> bytes:
        return bytes([tag, sum(map(len, parts))]) + b"".join(parts)

    def message(kind: int, value: bytes) -> bytes:
        system_name = field(6, bytes([0x2B, 6, 1, 2, 1, 1, 5, 0]))
        numbers = [field(2, bytes([number])) for number in (scene.serial % 128, 0, 0)]
        unit = field(kind, *numbers, field(0x30, field(0x30, system_name, value)))
        return field(0x30, field(2, b"\1"), field(4, b"public"), unit)

    return scene.ask(161, message(0xA0, field(5)), message(0xA2, field(4, scene.word.encode())))


def tftp(scene: Scene) -> list[bytes]:
    return scene.ask(69, b"\0\1" + scene.word.encode() + b"\0octet\0", b"\0\5\0\1File not found\0")


def syslog(scene: Scene) -> list[bytes]:
    line = f"<30>{scene.word}[{scene.serial}]: configuration reloaded"
    return [udp(scene.client, scene.port, SERVER, 514, line.encode())]


def dhcp(scene: Scene) -> list[bytes]:
    def message(operation: int, given: bytes, options: dict[int, bytes]) -> bytes:
        fixed = struct.pack("!BBBxI8x4s8x16s192x", operation, 1, 6, scene.serial, given,
                            scene.client.mac)
        listed = b"".join(bytes([code, len(value)]) + value for code, value in options.items())
        return fixed + b"\x63\x82\x53\x63" + listed + b"\xff"

    request = {53: b"\3", 50: scene.client.address, 12: scene.word.encode(), 55: b"\1\3\6"}
    reply = {53: b"\5", 54: ROUTER.address, 51: struct.pack("!I", 86400), 1: NETMASK,
             3: ROUTER.address, 6: SERVER.address}
    return [udp(Host(scene.client.mac, bytes(4)), 68, EVERYONE, 67, message(1, b"", request)),
            udp(ROUTER, 67, scene.client, 68, message(2, scene.client.address, reply))]


def arp(scene: Scene) -> list[bytes]:
    def message(operation: int, source: Host, target: Host) -> bytes:
        header = struct.pack("!HHBBH", 1, layers.ETHERTYPE_IPV4, 6, 4, operation)
        return header + source.mac + source.address + target.mac + target.address

    question = message(1, scene.client, Host(bytes(6), ROUTER.address))
    return [ethernet(scene.client, EVERYONE, layers.ETHERTYPE_ARP, question),
            ethernet(ROUTER, scene.client, layers.ETHERTYPE_ARP, message(2, ROUTER, scene.client))]


def echo(scene: Scene, kind: int) -> bytes:
    return struct.pack("!B3xHH", kind, scene.serial, 1) + bytes(range(56))


def ping(scene: Scene) -> list[bytes]:
    return [ip(scene.client, SERVER, layers.ICMP, with_checksum(echo(scene, 8), 2)),
            ip(SERVER, scene.client, layers.ICMP, with_checksum(echo(scene, 0), 2))]


def ping_over_ipv6(scene: Scene) -> list[bytes]:
    return [layers.transport(scene.client6, SERVER6, layers.ICMPV6, echo(scene, 128), 2),
            layers.transport(SERVER6, scene.client6, layers.ICMPV6, echo(scene, 129), 2)]


def tagged_dns(scene: Scene) -> list[bytes]:
    return [layers.in_vlan(frame, 100) for frame in dns(scene)]


def tunnelled_ping(scene: Scene) -> list[bytes]:
    vxlan = struct.pack("!II", 0x08 << 24, 5001 << 8)
    return [udp(ROUTER, scene.port, SERVER, 4789, vxlan + frame) for frame in ping(scene)]


def igmp(scene: Scene) -> list[bytes]:
    report = with_checksum(struct.pack("!B3x4s", 0x16, group(251).address), 2)
    return [ip(scene.client, group(251), layers.IGMP, report, ttl=1)]


def routers(scene: Scene) -> list[bytes]:
    """What a router announces: an OSPF hello, a RIP route and a VRRP advertisement."""
    hello = struct.pack("!4sHBBI4s4x4s", NETMASK, 10, 2, 1, 40, ROUTER.address, SERVER.address)
    ospf = struct.pack("!BBH4s16x", 2, 1, 24 + len(hello), ROUTER.address) + hello
    rip = struct.pack("!BB2xHH4s4s4xI", 2, 2, 2, 0, b"\xcb\0\x71\0", NETMASK, scene.serial % 15 + 1)
    vrrp = struct.pack("!BBBBxB2x4s8x", 0x21, 1, 100, 1, 1, ROUTER.address)
    return [ip(ROUTER, group(5), layers.OSPF, with_checksum(ospf, 12), ttl=1),
            udp(ROUTER, 520, group(9), 520, rip),
            ip(ROUTER, group(18), layers.VRRP, with_checksum(vrrp, 6), ttl=255)]


def switches(scene: Scene) -> list[bytes]:
    """What a switch announces: its identity by LLDP, and its spanning tree."""
    fields = {1: b"\4" + ROUTER.mac, 2: b"\5port%d" % (scene.serial % 48), 3: b"\0\x78",
              5: b"switch.example.com", 0: b""}
    lldp = b"".join(struct.pack("!H", kind << 9 | len(value)) + value
                    for kind, value in fields.items())
    bridge = b"\x80\0" + ROUTER.mac
    tree = b"\x42\x42\3" + struct.pack("!5x8sI8s5H", bridge, 0, bridge, 0x8001, 0, 20 << 8, 2 << 8,
                                       15 << 8)
    return [ethernet(ROUTER, Host(b"\1\x80\xc2\0\0\x0e", b""), layers.ETHERTYPE_LLDP, lldp),
            ethernet(ROUTER, Host(b"\1\x80\xc2\0\0\0", b""), len(tree), tree)]


CONVERSATIONS: list[Callable[[Scene], list[bytes]]] = [
    arp, dns, http, ping, dhcp, ntp, http_over_ipv6, ping_over_ipv6, tagged_dns, ssh, snmp, syslog,
    tftp, igmp, routers, switches, bgp, tunnelled_ping,
]

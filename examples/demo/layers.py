"""Ethernet, IP, UDP and TCP headers, with correct lengths and checksums."""

import ipaddress
import struct
from dataclasses import dataclass

ETHERTYPE_IPV4, ETHERTYPE_ARP, ETHERTYPE_VLAN = 0x0800, 0x0806, 0x8100
ETHERTYPE_IPV6, ETHERTYPE_LLDP = 0x86DD, 0x88CC
ICMP, IGMP, TCP, UDP, ICMPV6, OSPF, VRRP = 1, 2, 6, 17, 58, 89, 112
FIN, SYN, PUSH, ACK = 0x01, 0x02, 0x08, 0x10
SHORTEST_FRAME = 60


@dataclass(frozen=True)
class Host:
    mac: bytes
    address: bytes

    @staticmethod
    def parse(mac: str, address: str) -> "Host":
        return Host(bytes.fromhex(mac.replace(":", "")), ipaddress.ip_address(address).packed)

    @property
    def is_ipv6(self) -> bool:
        return len(self.address) == 16


def with_checksum(data: bytes, at: int, pseudo_header: bytes = b"") -> bytes:
    """Fills the two zero bytes at `at` with the Internet checksum (RFC 1071)."""
    covered = pseudo_header + data + bytes(len(data) % 2)
    # One's complement addition of 16-bit words is addition modulo 0xFFFF.
    checksum = 0xFFFF - int.from_bytes(covered, "big") % 0xFFFF
    return data[:at] + struct.pack("!H", checksum) + data[at + 2:]


def ethernet(source: Host, target: Host, ethertype: int, payload: bytes) -> bytes:
    frame = target.mac + source.mac + struct.pack("!H", ethertype) + payload
    return frame.ljust(SHORTEST_FRAME, b"\0")


def in_vlan(frame: bytes, vlan: int) -> bytes:
    return frame[:12] + struct.pack("!HH", ETHERTYPE_VLAN, vlan) + frame[12:]


def ip(source: Host, target: Host, protocol: int, payload: bytes, ttl: int = 64) -> bytes:
    addresses = source.address + target.address
    if source.is_ipv6:
        header = struct.pack("!IHBB", 6 << 28, len(payload), protocol, ttl) + addresses
        return ethernet(source, target, ETHERTYPE_IPV6, header + payload)
    dont_fragment = 0x4000
    header = struct.pack("!BxHHHBB2x", 0x45, 20 + len(payload), 0, dont_fragment, ttl, protocol)
    return ethernet(source, target, ETHERTYPE_IPV4, with_checksum(header + addresses, 10) + payload)


def transport(source: Host, target: Host, protocol: int, data: bytes, checksum_at: int,
              ttl: int = 64) -> bytes:
    """Sends a message whose checksum also covers the addresses."""
    pseudo_header = source.address + target.address + struct.pack("!HH", protocol, len(data))
    return ip(source, target, protocol, with_checksum(data, checksum_at, pseudo_header), ttl)


def udp(source: Host, source_port: int, target: Host, target_port: int, payload: bytes) -> bytes:
    header = struct.pack("!HHH2x", source_port, target_port, 8 + len(payload))
    return transport(source, target, UDP, header + payload, 6)


@dataclass
class Endpoint:
    host: Host
    port: int
    sequence: int

    def send(self, peer: "Endpoint", flags: int, payload: bytes = b"") -> bytes:
        options = struct.pack("!BBBBII", 1, 1, 8, 10, self.sequence >> 8, peer.sequence >> 8)
        if flags & SYN:
            # The largest segment, a window scale, and selective acknowledgements.
            options += struct.pack("!BBH BBBB BBBB", 2, 4, 1460, 1, 3, 3, 7, 1, 1, 4, 2)
        header = struct.pack("!HHIIBBH4x", self.port, peer.port, self.sequence,
                             peer.sequence if flags & ACK else 0,
                             (20 + len(options)) // 4 << 4, flags, 64240)
        self.sequence += len(payload) + bool(flags & (SYN | FIN))
        return transport(self.host, peer.host, TCP, header + options + payload, 16)


def tcp_connection(client: Endpoint, server: Endpoint, messages: list[bytes]) -> list[bytes]:
    """A whole connection in which the client and the server speak in turn."""
    frames = [client.send(server, SYN), server.send(client, SYN | ACK), client.send(server, ACK)]
    speaker, listener = client, server
    for message in messages:
        frames += [speaker.send(listener, PUSH | ACK, message), listener.send(speaker, ACK)]
        speaker, listener = listener, speaker
    return frames + [client.send(server, FIN | ACK), server.send(client, FIN | ACK),
                     client.send(server, ACK)]

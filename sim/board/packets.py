"""The Ethernet frames of the hosts on a simulated network: UDP datagrams, and replies to ARP."""

import struct

from art1.boards.client.frames import checked, with_crc
from art1.rtl.link.protocol import UDP_PORT

__all__ = ["PREAMBLE", "Address", "arp_reply", "datagram_in", "frame_of", "on_wire"]

Address = tuple[bytes, int]
"""A host's IP address and port."""

PREAMBLE = bytes([0x55] * 7 + [0xD5])

_ETHERNET = struct.Struct("!6s6sH")
_IP = struct.Struct("!BBHHHBBH4s4s")
_UDP = struct.Struct("!HHHH")
_ARP = struct.Struct("!6sH6s4s6s4s")
_IS_IP, _IS_ARP, _IS_UDP, _ARP_REQUEST, _ARP_REPLY = 0x0800, 0x0806, 17, 1, 2
_LEAST_BYTES = 60


def on_wire(frame: bytes) -> bytes:
    return PREAMBLE + with_crc(frame.ljust(_LEAST_BYTES, b"\0"))


def frame_of(datagram: bytes, source: Address, board_ip: bytes, board_mac: bytes) -> bytes:
    ip, port = source
    udp = _UDP.pack(port, UDP_PORT, _UDP.size + len(datagram), 0) + datagram
    fields = 0x45, 0, _IP.size + len(udp), 0, 0, 64, _IS_UDP
    checksum = -int.from_bytes(_IP.pack(*fields, 0, ip, board_ip)) % 0xFFFF
    header = _ETHERNET.pack(board_mac, _mac_of(ip), _IS_IP)
    return on_wire(header + _IP.pack(*fields, checksum, ip, board_ip) + udp)


def datagram_in(wire: bytes) -> tuple[Address, bytes] | None:
    """Where it is going, and what it holds. None for any frame that its host would drop."""
    if not (packet := _contents(wire, _IS_IP)) or int.from_bytes(packet[: _IP.size]) % 0xFFFF:
        return None
    *_, protocol, _, _, ip = _IP.unpack_from(packet)
    _, port, size, _ = _UDP.unpack_from(packet, _IP.size)
    if protocol != _IS_UDP or not wire.startswith(PREAMBLE + _mac_of(ip)):
        return None
    return (ip, port), packet[_IP.size + _UDP.size : _IP.size + size]


def arp_reply(wire: bytes) -> bytes | None:
    if not (packet := _contents(wire, _IS_ARP)):
        return None
    kinds, operation, board_mac, board_ip, _, ip = _ARP.unpack_from(packet)
    reply = _ARP.pack(kinds, _ARP_REPLY, _mac_of(ip), ip, board_mac, board_ip)
    header = _ETHERNET.pack(board_mac, _mac_of(ip), _IS_ARP)
    return on_wire(header + reply) if operation == _ARP_REQUEST else None


def _contents(wire: bytes, ether_type: int) -> bytes:
    frame = checked(wire.removeprefix(PREAMBLE))
    is_wanted = len(frame) >= _LEAST_BYTES and _ETHERNET.unpack_from(frame)[2] == ether_type
    return frame[_ETHERNET.size :] if is_wanted else b""


def _mac_of(ip: bytes) -> bytes:
    return bytes([0x02, 0x00]) + ip

# The check byte of a frame, from its other bytes: a running sum, XOR or CRC-8, and a last touch.
version: 1
description: A frame's check byte, as a sum, XOR or CRC-8 of its other bytes
inputs: u8
output: u8
operators:
  # One bit of a CRC, most significant first.
  - "step(crc: u8, polynomial: u8) = (crc << 1) ^ (polynomial & -(crc >> 7))"
  - "nibble(crc: u8, p: u8) = step(step(step(step(crc, p), p), p), p)"
  - "feed(crc: u8, byte: u8, p: u8) = nibble(nibble(crc ^ byte, p), p)"
  # The polynomials of SMBus, SAE J1850, AUTOSAR and Sensirion.
  - "crc_07(crc: u8, byte: u8) = feed(crc, byte, 0x07)"
  - "crc_1d(crc: u8, byte: u8) = feed(crc, byte, 0x1d)"
  - "crc_2f(crc: u8, byte: u8) = feed(crc, byte, 0x2f)"
  - "crc_31(crc: u8, byte: u8) = feed(crc, byte, 0x31)"
grammar:
  Check:
    - Running
    - ~Running
    - -Running
    - Running ^ constant
    - Running + constant
  Running:
    - 0
    - 0xff
    - input
    - Running + input
    - Running ^ input
    - crc_07(Running, input)
    - crc_1d(Running, input)
    - crc_2f(Running, input)
    - crc_31(Running, input)

"""Limits on the size and depth of input. Each is far above what real logs hold."""

MEGABYTE = 1024 * 1024

LONGEST_LINE = 64 * MEGABYTE  # Leaves room for inline images.
LARGEST_DOCUMENT = 512 * MEGABYTE  # One JSON value, which must be held in memory whole.
LONGEST_CONVERSATION = 10_000_000  # Characters of messages, documents and metadata.
DEEPEST_NESTING = 200
LARGEST_ARCHIVE = 2048 * MEGABYTE  # A workbook or an Inspect log, unpacked.

# Real logs compress 10 to 100 times. Only a decompression bomb goes beyond this ratio.
HIGHEST_PACKING_RATIO = 400
ALWAYS_UNPACKED = 64 * MEGABYTE


def most_unpacked(packed_size: int) -> int:
    return max(ALWAYS_UNPACKED, packed_size * HIGHEST_PACKING_RATIO)


def in_megabytes(size: int) -> str:
    return f"{size // MEGABYTE:,} MB"

"""Parquet files, which can unpack to far more than their size."""

from typing import BinaryIO

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from mcidash.cohort import limits
from mcidash.errors import InputError

SIGNATURE = b"PAR1"
_UNPACKED = "Unpacked, it"


def read(stream: BinaryIO) -> pd.DataFrame:
    try:
        about = pq.read_metadata(stream)
        limits.check_shape(about.num_rows, about.num_columns)
        groups = [about.row_group(i) for i in range(about.num_row_groups)]
        limits.check_size(_UNPACKED, sum(group.total_byte_size for group in groups))
        # A list is neither a marker nor an id, and can be of any length.
        flat = [column for column in about.schema if column.max_repetition_level == 0]
        # Text is stored once and referred to, so it is measured before it is written out.
        text = [column.path for column in flat if column.physical_type == "BYTE_ARRAY"]
        file = pq.ParquetFile(stream, read_dictionary=text, pre_buffer=False)
        table = file.read([column.path for column in flat])
        table.validate(full=True)
        chunks = (c for cells in table.columns for c in cells.chunks)
        limits.check_size(_UNPACKED, sum(map(_written_out, chunks)))
        return table.to_pandas()
    except InputError:
        raise
    except Exception as error:  # pandas acts on a description in the file, and may raise anything
        raise InputError("The Parquet file is damaged or cut short.") from error


def _written_out(cells: pa.Array) -> int:
    if not pa.types.is_dictionary(cells.type):
        return 0
    return pc.sum(pc.binary_length(cells.dictionary).take(cells.indices)).as_py() or 0

"""Analysis on other machines, through Dask. It needs the `cluster` extra."""

from importlib.util import find_spec

from alertd.records.errors import UsageError

if not (find_spec("distributed") and find_spec("cryptography")):
    raise UsageError("a cluster needs Dask; install alertd with its extra, as in: pip install '.[cluster]'")

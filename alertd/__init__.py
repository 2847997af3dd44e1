"""alertd watches TV and radio, and mails each user the stories that match their profile."""

import os

# alertd spreads whole blocks over the cores. A pool of BLAS threads under each would only compete with that.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

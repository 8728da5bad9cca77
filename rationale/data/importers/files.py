from rationale.data.tables.files import *  # noqa
from rationale.data.tables.files import LIMIT  # noqa

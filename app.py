"""Start with: streamlit run app.py"""

from rationale.ui import shell

shell.navigate()

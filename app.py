"""Start with: streamlit run app.py"""

import streamlit as st

from rationale.ui import server, shell

# Streamlit imports this file once, for its server, and then runs it for every view of a page.
if __name__ == "__main__":
    shell.navigate()
else:
    app = st.App(__file__, middleware=server.MIDDLEWARE, lifespan=server.opening_the_browser)

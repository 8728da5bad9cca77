"""Charts and tables, without Streamlit."""

"""Tables and charts of runs' metrics, without Streamlit."""

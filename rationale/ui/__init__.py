"""The Streamlit views that the pages are made of."""

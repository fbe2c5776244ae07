"""The browser app. With pages/, the only importer of Streamlit."""

"""The Streamlit app: server, routes, screens and components."""

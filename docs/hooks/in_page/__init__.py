"""What runs in the reader's browser, on Pyodide: a small stand-in for Jupyter's kernel.

serving.py takes the page's requests. The build, too, uses blocks.py.
"""

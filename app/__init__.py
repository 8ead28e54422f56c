"""The web server: a thin FastAPI layer on the `descent_lab` library.

It is installed as `descent_lab_server`, because students have an `app` of their own. So its modules
import each other by relative names.
"""

import socket
import threading

import httpx
import pytest
import uvicorn


@pytest.fixture(scope="session")
def server_url():
    """The real server on a free loopback port."""
    from app.main import app

    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        server = uvicorn.Server(uvicorn.Config(app, log_level="warning", ws="none"))
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        try:
            httpx.get(f"{url}/health", timeout=300).raise_for_status()
            yield url
        finally:
            server.should_exit = True
            thread.join()


@pytest.fixture(scope="session")
def client(server_url):
    with httpx.Client(base_url=server_url, timeout=120) as client:
        yield client

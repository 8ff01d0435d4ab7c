import pytest
from model_server import SDKS, ModelServer


@pytest.fixture
def server(monkeypatch, tmp_path):
    """Both SDKs point here, with an empty cache."""
    with ModelServer() as running:
        for name, value in running.environment.items():
            monkeypatch.setenv(name, value)
        monkeypatch.delenv("GEMINI_API_KEY", raising=False)
        monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
        yield running


@pytest.fixture(params=SDKS)
def model(request):
    return f"{request.param}:test"

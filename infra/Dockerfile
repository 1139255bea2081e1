# One image for the Prefect server, the MLflow server and the worker. The context is the repository's root.
FROM python:3.12-slim

RUN pip install --no-cache-dir uv
WORKDIR /app
COPY pyproject.toml uv.lock README.md ./
RUN uv sync --frozen --no-cache --no-dev --extra postgres --no-install-project
COPY artm_engine artm_engine
COPY flows flows
RUN uv sync --frozen --no-cache --no-dev --extra postgres --no-editable

RUN useradd --create-home artm && install -d -o artm -m 700 /state
USER artm
# The kernels are compiled for the machine that runs them, once, and kept with the state.
ENV PATH=/app/.venv/bin:$PATH ARTM_HOME=/state NUMBA_CACHE_DIR=/state/kernels
WORKDIR /state
ENTRYPOINT ["python", "-m", "artm_flows.servers.serve"]

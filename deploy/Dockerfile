# From the project's folder: docker build -f deploy/Dockerfile -t kinlang .
FROM python:3.11-slim
COPY pyproject.toml README.md /source/
COPY kinlang /source/kinlang
RUN pip install --no-cache-dir "/source[cluster]" && useradd --create-home --uid 1000 kinlang
COPY deploy/tls.yaml /etc/dask/tls.yaml
USER 1000
WORKDIR /data
CMD ["kinlang", "--help"]

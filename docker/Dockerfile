# Build from the top of the repository: docker build -f docker/Dockerfile -t rfpa-catalog .
FROM python:3.12-slim-bookworm AS build

RUN python -m venv /opt/rfpa
COPY . /source
RUN /opt/rfpa/bin/pip install --no-cache-dir /source

FROM python:3.12-slim-bookworm

RUN useradd --uid 10001 --create-home rfpa \
    && install --directory --owner rfpa --group rfpa --mode 0700 /data
COPY --from=build /opt/rfpa /opt/rfpa

# All that must outlive the container is under /data. Without an address in RFPA_CATALOG,
# the image runs a private database there.
ENV PATH=/opt/rfpa/bin:$PATH \
    PYTHONUNBUFFERED=1 \
    RFPA_ACCESS_FILE=/data/access.sqlite \
    RFPA_CATALOG=/data/catalog \
    RFPA_CACHE=/data/cache \
    NUMBA_CACHE_DIR=/data/cache/numba

USER 10001
WORKDIR /data
VOLUME /data
EXPOSE 8000

HEALTHCHECK --interval=30s --timeout=10s --start-period=120s \
    CMD ["python", "-c", "import urllib.request as r; r.build_opener(r.ProxyHandler({})).open('http://127.0.0.1:8000/health', timeout=8)"]

CMD ["rfpa", "serve", "--host", "0.0.0.0", "--port", "8000"]

FROM python:3.12-slim

# `--diff` and evidence in a repository need git.
RUN apt-get update && apt-get install -y --no-install-recommends git && rm -rf /var/lib/apt/lists/*

COPY pyproject.toml README.md LICENSE /source/
COPY src /source/src
ARG EXTRAS=local,postgres,temporal
RUN pip install --no-cache-dir "/source[${EXTRAS}]" && rm -rf /source

RUN useradd --create-home --uid 1000 moot && install -d -o moot /data /evidence
USER 1000
ENV MOOT_HOME=/data/moot HF_HOME=/data/models
WORKDIR /evidence
EXPOSE 8765
ENTRYPOINT ["moot"]
CMD ["--help"]

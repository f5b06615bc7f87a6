# From the repository's root: docker build -f deploy/Dockerfile -t backcourt .
FROM python:3.11-slim AS build
RUN apt-get update && apt-get install -y --no-install-recommends gcc libc6-dev
COPY . /source
RUN python -m venv /opt/backcourt \
    && /opt/backcourt/bin/pip install --no-cache-dir -c /source/constraints.txt /source \
    && /opt/backcourt/bin/pip uninstall -y pyglet

FROM python:3.11-slim
COPY --from=build /opt/backcourt /opt/backcourt
RUN useradd --uid 10001 --no-create-home backcourt && install -d -o backcourt /data
ENV PATH=/opt/backcourt/bin:$PATH BACKCOURT_DATA=/data BACKCOURT_LOG_FORMAT=json
USER 10001
VOLUME /data
EXPOSE 7777/udp 7777/tcp
# With no shell in between, SIGTERM reaches the server, which drains.
ENTRYPOINT ["backcourt", "serve"]

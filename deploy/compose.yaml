# deploy/make-certificates ~/.kinlang-tls
# export DATA=$PWD OWNER=$(id -u):$(id -g)
# docker compose -f deploy/compose.yaml up -d --build --scale worker=4
# docker compose -f deploy/compose.yaml run --rm job tag model.zarr text.txt -o tagged.zarr --scheduler tls://scheduler:8786
name: kinlang
x-common: &common
  image: kinlang
  user: ${OWNER:?the user and group that own the data}
  environment:
    NUMBA_CACHE_DIR: /data/.kinlang-cache
  volumes:
    - ${DATA:?the folder of the inputs and stores}:/data
    - ~/.kinlang-tls:/tls:ro
services:
  scheduler:
    <<: *common
    build: {context: .., dockerfile: deploy/Dockerfile}
    command: [dask, scheduler, --protocol=tls]
    ports: ["127.0.0.1:8787:8787"]  # only the dashboard, and only for this machine
  worker:
    <<: *common
    command: [dask, worker, "tls://scheduler:8786", --nthreads=1, --no-dashboard]
    depends_on: [scheduler]
    restart: on-failure
  job:
    <<: *common
    entrypoint: [kinlang]
    profiles: [job]

# A pool's worker with claude and codex. Add your projects' toolchains; docs/pools.md explains its use.
FROM golang:1.26.8-bookworm AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
RUN CGO_ENABLED=0 go build -trimpath -o /synod ./cmd/synod

FROM node:22-bookworm-slim
RUN apt-get update \
 && apt-get install -y --no-install-recommends bubblewrap ca-certificates git openssh-client \
 && rm -rf /var/lib/apt/lists/* \
 && npm install --global @anthropic-ai/claude-code@2.1.328 @openai/codex@0.169.0 \
 && install -d -m 1777 /home/synod
COPY --from=build /synod /usr/local/bin/synod
ENV HOME=/home/synod SYNOD_SHARED_DIR=/shared
USER node
ENTRYPOINT ["synod", "worker"]

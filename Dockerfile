FROM --platform=$BUILDPLATFORM golang:1.26 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG TARGETOS TARGETARCH
ARG VERSION=dev
RUN CGO_ENABLED=0 GOOS=$TARGETOS GOARCH=$TARGETARCH \
    go build -trimpath -ldflags "-s -w -X main.version=$VERSION" -o /out/viewrank . \
    && mkdir /out/data /out/tmp

FROM scratch
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
# SQLite falls back to this where /data is read-only.
COPY --from=build --chown=65532:65532 /out/tmp /tmp
COPY --from=build /out/viewrank /usr/local/bin/viewrank
# A new volume takes its owner from this folder.
COPY --from=build --chown=65532:65532 /out/data /data
USER 65532:65532
# Imports and SQLite need temporary files, and only the volume is writable under a read-only root.
ENV PATH=/usr/local/bin VIEWRANK_LISTEN=0.0.0.0:8080 VIEWRANK_DATA_DIR=/data TMPDIR=/data
VOLUME /data
EXPOSE 8080
HEALTHCHECK --interval=10s --timeout=5s --start-period=60s CMD ["/usr/local/bin/viewrank", "health"]
ENTRYPOINT ["/usr/local/bin/viewrank"]

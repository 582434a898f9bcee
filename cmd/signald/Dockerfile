# From the repository's root: docker build -f cmd/signald/Dockerfile -t signald .
FROM golang:1.26 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
RUN CGO_ENABLED=0 go build -trimpath -ldflags=-s -o /signald ./cmd/signald

FROM scratch
COPY --from=build /signald /signald
# For the ACME server, and NATS over TLS.
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
USER 65532:65532
ENV SIGNALD_ADDR=:8080 SIGNALD_LOG_FORMAT=json
EXPOSE 8080/tcp 443/tcp 3478/tcp 3478/udp
ENTRYPOINT ["/signald"]

# Three signalds and NATS behind nginx, on one machine, at ws://127.0.0.1:8080.
#   SIGNALD_SECRET=$(openssl rand -hex 32) docker compose -f cmd/signald/compose.yaml up --build
name: signald

services:
  nats:
    image: nats:2.11-alpine
    command: [--jetstream, --store_dir, /data]
    volumes: [nats:/data]
    restart: always

  signald:
    build: {context: ../.., dockerfile: cmd/signald/Dockerfile}
    environment:
      SIGNALD_SECRET: ${SIGNALD_SECRET:?make one with openssl rand -hex 32}
      SIGNALD_NATS: nats://nats:4222
      SIGNALD_ADDR: ":8080"
      SIGNALD_METRICS_ADDR: ":9464"
      SIGNALD_TRUSTED_PROXY: 172.30.0.0/24
    deploy: {replicas: 3}
    ulimits: {nofile: 131072}
    restart: always

  balancer:
    image: nginx:stable-alpine
    ports: ["127.0.0.1:8080:8080"]
    configs: [{source: nginx, target: /etc/nginx/nginx.conf}]
    ulimits: {nofile: 131072}
    restart: always

configs:
  nginx:
    content: |
      worker_rlimit_nofile 131072;
      events { worker_connections 120000; }
      http {
          resolver 127.0.0.11 valid=2s;
          server {
              listen 8080;
              location / {
                  # A variable makes nginx look the name up again as nodes come and go.
                  set $$nodes signald;
                  proxy_pass http://$$nodes:8080;
                  proxy_connect_timeout 1s;
                  proxy_http_version 1.1;
                  proxy_set_header Upgrade $$http_upgrade;
                  proxy_set_header Connection upgrade;
                  proxy_set_header X-Forwarded-For $$proxy_add_x_forwarded_for;
              }
          }
      }

networks:
  default:
    ipam: {config: [{subnet: 172.30.0.0/24}]}

volumes:
  nats:

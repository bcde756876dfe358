# viewrank with MySQL and a persistent Redis. The secrets come from a .env file; see docs/install.md.
name: viewrank

services:
  viewrank:
    build: .
    restart: unless-stopped
    ports: ["${PUBLISH:-127.0.0.1:8080}:8080"]
    environment:
      VIEWRANK_DATABASE_URL: mysql://viewrank:${MYSQL_PASSWORD:?set it in .env}@mysql:3306/viewrank
      VIEWRANK_REDIS_URL: redis://:${REDIS_PASSWORD:?set it in .env}@redis:6379
      VIEWRANK_ADMIN_TOKEN: ${ADMIN_TOKEN:?set it in .env}
    env_file:
      - { path: viewrank.env, required: false } # any other VIEWRANK_ settings
    volumes: [data:/data]
    read_only: true
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    stop_grace_period: 30s # for the last flush
    depends_on:
      mysql: { condition: service_healthy }
      redis: { condition: service_healthy }

  mysql:
    image: mysql:8.4
    restart: unless-stopped
    command: [--binlog-expire-logs-seconds=259200] # every flush is logged, and the default keeps 30 days
    environment:
      MYSQL_DATABASE: viewrank
      MYSQL_USER: viewrank
      MYSQL_PASSWORD: ${MYSQL_PASSWORD:?set it in .env}
      MYSQL_ROOT_PASSWORD: ${MYSQL_ROOT_PASSWORD:?set it in .env}
    volumes: [mysql:/var/lib/mysql]
    healthcheck:
      # Over TCP, because the server that sets up a new volume answers on its socket only.
      test: [CMD, mysqladmin, ping, --host=127.0.0.1, --silent]
      interval: 5s
      start_period: 2m

  redis:
    image: redis:7.4
    restart: unless-stopped
    command: [redis-server, --appendonly, "yes", --maxmemory-policy, noeviction, --requirepass, "${REDIS_PASSWORD:?set it in .env}"]
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD:?set it in .env}
    volumes: [redis:/data]
    healthcheck:
      test: [CMD-SHELL, redis-cli ping | grep -q PONG]
      interval: 5s
      start_period: 1m

volumes:
  data:
  mysql:
  redis:

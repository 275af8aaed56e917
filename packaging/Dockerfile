# After `./dev package` on Linux:  docker build --file packaging/Dockerfile --tag db-mcp dist
FROM debian:stable-slim AS unpacked
ADD db-mcp-*-linux-*.tar.gz /unpacked/
RUN mv /unpacked/db-mcp-* /opt/db-mcp

FROM debian:stable-slim
RUN apt-get update \
  && apt-get install --yes --no-install-recommends ca-certificates \
  && rm -rf /var/lib/apt/lists/* \
  && useradd --uid 10001 --create-home db-mcp \
  && install --directory --owner db-mcp --mode 700 /state /data
COPY --from=unpacked /opt/db-mcp /opt/db-mcp
ENV PATH=/opt/db-mcp/bin:$PATH MCP_STATE_DIR=/state
USER 10001
WORKDIR /data
VOLUME /state
EXPOSE 8000
ENTRYPOINT ["db-mcp"]
CMD ["server"]

# An image whose program is warm at its first start. Put app.jar beside the package that "make dist" writes:
#
#     docker build --build-arg TRAINING=--self-test -f examples/Dockerfile -t app build/dist
#
# That needs BuildKit, and the base needs a C library as new as that of the machine which built the package.
FROM debian:bookworm-slim
RUN --mount=target=/context apt-get update && apt-get install --yes /context/carafe_*_amd64.deb && \
    rm -rf /var/lib/apt/lists/*
ENV JAVA_HOME=/usr/lib/jvm/carafe
ENV PATH=$JAVA_HOME/bin:$PATH

COPY app.jar /opt/app.jar
# The arguments of a typical run that ends by itself.
ARG TRAINING
RUN java -XX:WarmCacheDir=/opt/warm -XX:-WarmCacheInBackground -jar /opt/app.jar $TRAINING

USER nobody
ENTRYPOINT ["java", "-XX:WarmCacheDir=/opt/warm", "-jar", "/opt/app.jar"]

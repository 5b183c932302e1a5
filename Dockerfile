FROM node:24-trixie-slim AS build
WORKDIR /build
COPY package.json package-lock.json .npmrc ./
RUN npm ci --ignore-scripts --no-audit --no-fund
COPY . .
RUN npm run build && npm prune --omit=dev --ignore-scripts --no-audit --no-fund

FROM node:24-trixie-slim
WORKDIR /app
COPY --from=build /build/node_modules node_modules
COPY --from=build /build/package.json /build/LICENSE ./
COPY --from=build /build/bin bin
COPY --from=build /build/prisma prisma
COPY --from=build /build/dist dist
RUN ln -s /app/bin/rollcall.js /usr/local/bin/rollcall && install -d -m 700 -o 1000 -g 1000 /data
ENV NODE_ENV=production ROLLCALL_HOST=0.0.0.0 ROLLCALL_DATA_DIR=/data
# The base image's "node" account, by number so that Kubernetes can tell it is not root.
USER 1000:1000
EXPOSE 3000
CMD ["rollcall", "serve"]

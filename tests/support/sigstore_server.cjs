// A Sigstore instance on loopback, from the Sigstore project's own mock of Fulcio and Rekor.
// Prints its client trust configuration on one line, and stops when stdin closes.
const crypto = require("node:crypto");
const http = require("node:http");
const mock = require("@sigstore/mock");

const newKey = () => crypto.generateKeyPairSync("ec", { namedCurve: "prime256v1" });
const sha256 = (data, encoding) => crypto.createHash("sha256").update(data).digest(encoding);
const validFor = { start: "2020-01-01T00:00:00Z" };

function describeLog(baseUrl, { publicKey }) {
  const der = publicKey.export({ format: "der", type: "spki" });
  return {
    baseUrl,
    hashAlgorithm: "SHA2_256",
    publicKey: { rawBytes: der.toString("base64"), keyDetails: "PKIX_ECDSA_P256_SHA_256", validFor },
    logId: { keyId: sha256(der, "base64") },
  };
}

// The Python client sends its token as a header and its request in base64, as Fulcio allows.
function certificateRequest(body, headers) {
  return {
    credentials: { oidcIdentityToken: headers.authorization.replace("Bearer ", "") },
    certificateSigningRequest: Buffer.from(body.certificateSigningRequest, "base64").toString(),
  };
}

// The mock logs what it is sent; Rekor logs an envelope's hashes and signatures.
function logEntry(body) {
  if (body.kind !== "dsse") return body;
  const { envelope, verifiers } = body.spec.proposedContent;
  const { payload, signatures } = JSON.parse(envelope);
  const hash = (data) => ({ algorithm: "sha256", value: sha256(data, "hex") });
  const spec = {
    envelopeHash: hash(envelope),
    payloadHash: hash(Buffer.from(payload, "base64")),
    signatures: signatures.map(({ sig }) => ({ signature: sig, verifier: verifiers[0] })),
  };
  return { ...body, spec };
}

async function main() {
  const server = http.createServer();
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  const url = `http://127.0.0.1:${server.address().port}`;
  const [ctKey, logKey] = [newKey(), newKey()];
  const ca = await mock.initializeCA(newKey(), await mock.initializeCTLog(ctKey));
  const fulcio = mock.fulcioHandler(ca, { subjectClaim: "certified_name" });
  const rekor = mock.rekorHandler(await mock.initializeTLog(url, logKey));

  server.on("request", async (request, response) => {
    if (request.url.startsWith("/token/")) {
      // Stands in for a CI job's token service: it hands back the token that its address holds.
      const value = new URL(request.url, url).pathname.slice("/token/".length);
      return response.end(JSON.stringify({ value }));
    }
    if (request.method === "GET") {
      // model-signing looks the identity provider up even when it is given a token.
      return response.end(JSON.stringify({ authorization_endpoint: url, token_endpoint: url }));
    }
    const chunks = [];
    for await (const chunk of request) chunks.push(chunk);
    const body = JSON.parse(Buffer.concat(chunks));
    const answer = request.url.startsWith(fulcio.path)
      ? await fulcio.fn(JSON.stringify(certificateRequest(body, request.headers)))
      : await rekor.fn(JSON.stringify(logEntry(body)));
    response.writeHead(answer.statusCode, { "content-type": "application/json" });
    response.end(answer.response);
  });

  const service = (majorApiVersion) => [{ url, majorApiVersion, validFor, operator: "test" }];
  const authority = {
    subject: { organization: "test", commonName: "test" },
    uri: url,
    certChain: { certificates: [{ rawBytes: Buffer.from(ca.rootCertificate.buffer).toString("base64") }] },
    validFor,
  };
  const configuration = {
    mediaType: "application/vnd.dev.sigstore.clienttrustconfig.v0.1+json",
    trustedRoot: {
      mediaType: "application/vnd.dev.sigstore.trustedroot+json;version=0.1",
      tlogs: [describeLog(url, logKey)],
      ctlogs: [describeLog(url, ctKey)],
      certificateAuthorities: [authority],
      timestampAuthorities: [],
    },
    signingConfig: {
      mediaType: "application/vnd.dev.sigstore.signingconfig.v0.2+json",
      caUrls: service(1),
      oidcUrls: service(1),
      rekorTlogUrls: service(1),
      rekorTlogConfig: { selector: "ANY" },
      tsaUrls: [],
      tsaConfig: { selector: "ANY" },
    },
  };
  console.log(JSON.stringify(configuration));
  process.stdin.on("end", () => process.exit()).resume();
}

main();

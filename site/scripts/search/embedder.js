// A worker that turns queries into vectors, with the model that built the index.

let embed;
let queue = Promise.resolve(); // A session runs one input at a time.

async function load({ folder, maxTokens }) {
  let loaded = 0;
  const download = async (name) => {
    const response = await fetch(folder + name);
    if (!response.ok) throw new Error(`${name}: ${response.status}`);
    const counter = new TransformStream({
      transform(chunk, stream) {
        postMessage({ loaded: (loaded += chunk.length) });
        stream.enqueue(chunk);
      },
    });
    return new Response(response.body.pipeThrough(counter));
  };
  const [runtime, { Tokenizer }, wasm, model, vocabulary] = await Promise.all([
    import(`${folder}runtime.js`),
    import(`${folder}tokenizer.js`),
    download("runtime.wasm").then((it) => it.arrayBuffer()),
    download("model.onnx").then((it) => it.arrayBuffer()),
    download("tokenizer.json").then((it) => it.json()),
  ]);
  Object.assign(runtime.env.wasm, { wasmBinary: wasm, numThreads: 1 });
  const session = await runtime.InferenceSession.create(model, { logSeverityLevel: 3 });
  const tokenizer = new Tokenizer(vocabulary, {});

  return async (query) => {
    let { ids } = tokenizer.encode(query.slice(0, 16 * maxTokens));
    if (ids.length > maxTokens) ids = [...ids.slice(0, maxTokens - 1), ids.at(-1)];
    const inputs = session.inputNames.map((name) => {
      const values = name === "input_ids" ? ids : ids.map(() => Number(name === "attention_mask"));
      return [name, new runtime.Tensor("int64", BigInt64Array.from(values, BigInt), [1, ids.length])];
    });
    const { data, dims } = (await session.run(Object.fromEntries(inputs)))[session.outputNames[0]];
    const sum = new Float32Array(dims[2]);
    data.forEach((value, at) => (sum[at % sum.length] += value));
    return sum;
  };
}

async function answer(message) {
  if (message.folder) {
    embed = await load(message);
    return { ready: true };
  }
  return { number: message.number, vector: await embed(message.query) };
}

onmessage = ({ data }) => {
  queue = queue
    .then(() => answer(data))
    .catch(() => ({ failed: true }))
    .then((reply) => postMessage(reply));
};

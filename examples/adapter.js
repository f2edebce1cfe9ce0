// Four ops of LSUOB-REPS in JavaScript, with no dependencies:  lsuob conform -- node examples/adapter.js
"use strict";

const sum = (terms) => terms.reduce((total, term) => total + term, 0);
const dot = (x, y) => sum(x.map((entry, i) => entry * y[i]));

// One function for each op, from the request's `input` to the reply's `output`.
const ops = {
  transition: ({ features, theta }) => ({
    kernel: features.map((layer, h) => layer.map((state) => state.map((row) => row.map((phi) => dot(phi, theta[h]))))),
  }),

  occupancy({ kernel, policy }) {
    let reach = [1];
    const q = kernel.map((layer, h) => {
      const masses = policy[h].map((pi, s) => pi.map((probability) => reach[s] * probability));
      const rows = layer.flat();
      reach = rows[0].map((_, next) => dot(masses.flat(), rows.map((row) => row[next])));
      return masses;
    });
    return { q };
  },

  learning_rate({ layers, A, K, delta }) {
    const [H, S] = [layers.length - 1, sum(layers)];
    return { eta: Math.sqrt((H * Math.log((H * S * A) / delta)) / (K * S * A)) };
  },

  loss_estimate({ layers, A, states, actions, losses, u, gamma }) {
    const estimate = layers.slice(0, -1).map((size) => Array.from({ length: size }, () => Array(A).fill(0)));
    estimate.forEach((layer, h) => (layer[states[h]][actions[h]] = losses[h] / (u[h] + gamma)));
    return { loss_estimate: estimate };
  },
};

function answer(op, input) {
  if (op === "hello") return { output: { protocol: 1, name: "JavaScript example", ops: Object.keys(ops), sets: [] } };
  if (Object.hasOwn(ops, op)) return { output: ops[op](input) };
  return { error: { kind: "unsupported", message: `${op} is not implemented` } };
}

require("node:readline")
  .createInterface({ input: process.stdin })
  .on("line", (line) => {
    const { id, op, input } = JSON.parse(line);
    console.log(JSON.stringify({ id, ...answer(op, input) }));
  });

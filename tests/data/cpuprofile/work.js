function spin(n) {
  let x = 1;
  for (let i = 0; i < n; i++) {
    x = (x * 31 + i) % 1000003;
  }
  return x;
}

function build(n) {
  const rows = [];
  for (let i = 0; i < n; i++) rows.push({ id: i, name: "row " + i });
  return rows;
}

spin(5e6);
globalThis.rows = build(5e4);

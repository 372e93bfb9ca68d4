function hotLoop(rounds) {
  let value = 1;
  for (let i = 0; i < rounds; i++) value = (Math.imul(value, 31) + i) | 0;
  return value;
}

// The work is measured in CPU time, so that a busy machine gives as many samples.
let sum = 0;
while (process.cpuUsage().user < 700000) sum += hotLoop(3000000);
console.log(`/tmp/perf-${process.pid}.map`, sum & 0);

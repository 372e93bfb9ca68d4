// Everyday JavaScript: calls, objects, strings, sorting, regular expressions and JSON.
var seed = 1;

function random(limit) {
    seed = (seed * 48271) % 2147483647;
    return seed % limit;
}

function fibonacci(n) {
    return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
}

function tree(depth) {
    return depth ? { left: tree(depth - 1), right: tree(depth - 1) } : null;
}

function size(node) {
    return node ? 1 + size(node.left) + size(node.right) : 0;
}

function word() {
    var letters = [];
    for (var n = 2 + random(4); n > 0; n--)
        letters.push(String.fromCharCode(97 + random(6)));
    return letters.join("");
}

function commonWords() {
    var text = "", counts = {};
    for (var i = 0; i < 800; i++)
        text += word() + (random(8) ? " " : ". ");
    text.match(/[a-f]+/g).forEach(function (found) {
        counts[found] = (counts[found] || 0) + 1;
    });
    return Object.keys(counts).map(function (key) {
        return { word: key, count: counts[key] };
    }).sort(function (a, b) {
        return b.count - a.count || (a.word < b.word ? -1 : 1);
    });
}

var total = 0;
for (var round = 0; round < ROUNDS; round++)
    total += fibonacci(19) + size(tree(11)) + JSON.parse(JSON.stringify(commonWords()))[0].count;
total;

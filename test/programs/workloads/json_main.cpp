// Builds, prints, parses and compares documents with nlohmann/json. Usage: json ROUNDS
#include <cstdio>
#include <cstdlib>
#include <nlohmann/json.hpp>

using nlohmann::json;

static json make_orders(int round)
{
    json orders = json::array();
    for (int i = 0; i < 100; i++) {
        json lines = json::array();
        for (int j = 0; j <= i % 4; j++)
            lines.push_back({{"item", "part-" + std::to_string(i * j)}, {"price", 0.25 * j + i}});
        orders.push_back({{"id", round * 100 + i}, {"paid", i % 3 == 0}, {"lines", lines}});
    }
    return orders;
}

int main(int argc, char **argv)
try {
    size_t bytes = 0;
    for (int round = 0; argc > 1 && round < std::strtol(argv[1], nullptr, 10); round++) {
        json orders = make_orders(round);
        std::string text = orders.dump(2);
        if (json::parse(text) != orders)
            return 1;
        bytes += text.size();
    }
    std::printf("%zu\n", bytes);
    return 0;
} catch (const std::exception &error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
}

// squad GRAPH [--guards N] [--until SECONDS] [--load FILE] [--save FILE] [--record FILE] [--serve ADDRESS]
#include <chrono>
#include <fstream>
#include <iomanip>
#include <iostream>
#include <sstream>
#include <thread>

#include "brains.hpp"

template <class T> static void write(std::ostream &file, const T *items, size_t count) {
    file.write(reinterpret_cast<const char *>(items), static_cast<std::streamsize>(count * sizeof(T)));
}

template <class T> static void read(std::istream &file, T *items, size_t count) {
    file.read(reinterpret_cast<char *>(items), static_cast<std::streamsize>(count * sizeof(T)));
}

static void save(const std::string &path, Game &game, const Brains &brains) {
    std::ofstream file(path, std::ios::binary);
    write(file, &game.now, 1);
    write(file, game.squads.data(), game.squads.size());
    for (size_t guard = 0; guard < game.size(); guard++) {
        const std::string saved = brains.save(guard);
        const uint32_t size = static_cast<uint32_t>(saved.size());
        write(file, &size, 1);
        write(file, saved.data(), size);
    }
    if (!file.flush()) throw std::runtime_error("cannot write " + path);
}

static void load(const std::string &path, Game &game, Brains &brains) {
    std::ifstream file(path, std::ios::binary);
    read(file, &game.now, 1);
    read(file, game.squads.data(), game.squads.size());
    for (size_t guard = 0; guard < game.size(); guard++) {
        uint32_t size = 0;
        read(file, &size, 1);
        std::string saved(size, '\0');
        read(file, saved.data(), size);
        if (!file) throw std::runtime_error(path + " is no save of so many guards");
        brains.load(guard, saved);
    }
}

static void play(const std::string &graph, std::map<std::string, std::string> flags) {
    std::ostringstream options;
    options << R"({"roles": [], "thread_safe": true)";
    if (flags.count("--record")) options << R"(, "record": )" << std::quoted(flags["--record"]);
    if (flags.count("--serve")) options << R"(, "allow_control": true, "serve": )" << std::quoted(flags["--serve"]);
    options << "}";

    Game game(std::stoul(flags["--guards"]));
    Brains brains(game, graph, options.str());
    if (flags.count("--load")) load(flags["--load"], game, brains);
    while (game.now.time < std::stod(flags["--until"])) {
        game.advance();
        brains.host().metric("deaths", static_cast<double>(game.now.deaths));
        brains.think();
        if (flags.count("--serve")) std::this_thread::sleep_for(std::chrono::milliseconds(20));
    }
    if (flags.count("--save")) save(flags["--save"], game, brains);

    double positions = 0;
    for (size_t guard = 0; guard < game.size(); guard++) positions += game.guard(guard).at.x + game.guard(guard).at.y;
    std::cout << std::setprecision(17) << "After " << game.now.time << " s: " << game.now.deaths << " deaths, "
              << game.now.thieves_caught << " thieves caught, positions sum to " << positions
              << ", health: " << brains.host().get<std::string>(0, "health.severity") << "\n";
}

int main(int count, char **arguments) try {
    if (count % 2 != 0) throw std::runtime_error("give the graph's file, and a value after each flag");
    std::map<std::string, std::string> flags = {{"--guards", "8"}, {"--until", "60"}};
    for (int index = 2; index < count; index += 2) flags[arguments[index]] = arguments[index + 1];
    play(arguments[1], flags);
} catch (const std::exception &error) {
    std::cerr << error.what() << "\n";
    return 1;
}

// Arbitree for C++17, on top of arbitree.h: a host that closes itself, lambdas as leaves, and your own structs as values.
//
// What fails throws arbitree::Error, or without exceptions ends the program. An exception that leaves a lambda is that
// leaf's error.
#ifndef ARBITREE_HPP
#define ARBITREE_HPP

#include <cstdio>
#include <cstdlib>
#include <deque>
#include <functional>
#include <iterator>
#include <memory>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "arbitree.h"

// Describe each type after its definition, in its own namespace:
//
//   ARBITREE_CHOICE(Op, "stand", "move")
//   ARBITREE_STRUCT(Seen, ARBITREE_FIELD(at), ARBITREE_LIST(targets, target_count), ARBITREE_OPTIONAL(goal, has_goal))
#define ARBITREE_STRUCT(Type, ...)                                                                   \
    inline const arbitree_type *arbitree_describe(const Type *) {                                    \
        using Self = Type;                                                                           \
        static_assert(std::is_trivially_copyable_v<Self> && std::is_standard_layout_v<Self>,         \
                      "only plain structs can be described");                                        \
        const arbitree_field fields[] = {__VA_ARGS__};                                               \
        return arbitree_type_struct(fields, std::size(fields), sizeof(Self));                        \
    }
#define ARBITREE_FIELD(name) \
    arbitree_field { #name, arbitree::type_of<decltype(Self::name)>(), offsetof(Self, name), nullptr, 0 }
// An array, of which `count` items are in use.
#define ARBITREE_LIST(name, count)                                                                   \
    arbitree_field {                                                                                 \
        #name, arbitree::type_of<decltype(Self::name)>(), offsetof(Self, name),                      \
            arbitree::type_of<decltype(Self::count)>(), offsetof(Self, count)                        \
    }
// A member that is there if the bool `flag` is true.
#define ARBITREE_OPTIONAL(name, flag) ARBITREE_LIST(name, flag)
// An enum that counts from 0, with the names of its values.
#define ARBITREE_CHOICE(Type, ...)                                                                   \
    inline const arbitree_type *arbitree_describe(const Type *) {                                    \
        const char *const names[] = {__VA_ARGS__};                                                   \
        return arbitree_type_choice(names, std::size(names), sizeof(Type));                          \
    }

namespace arbitree {

struct Error : std::runtime_error {
    using std::runtime_error::runtime_error;
};

enum class Status { Success = ARBITREE_SUCCESS, Failure = ARBITREE_FAILURE, Running = ARBITREE_RUNNING };

// Any value, as JSON.
struct Json {
    const char *text;
};

namespace detail {

[[noreturn]] inline void fail(const char *cause) {
#if defined(__cpp_exceptions) || defined(_CPPUNWIND)
    throw Error(cause);
#else
    std::fprintf(stderr, "arbitree: %s\n", cause);
    std::abort();
#endif
}

template <class T> T checked(T result) {
    if (!result) fail(arbitree_error());
    return result;
}

// A string literal or a std::string passes as the pointer to its text.
template <class T> const T &plain(const T &value) { return value; }
template <size_t N> const char *plain(const char (&text)[N]) { return text; }
inline const char *plain(const std::string &text) { return text.c_str(); }

template <class T> using Bare = std::remove_cv_t<std::remove_reference_t<T>>;
template <class T> using Passed = Bare<decltype(plain(std::declval<const T &>()))>;

}  // namespace detail

template <class T> const arbitree_type *type_of() {
    static const arbitree_type *const type = detail::checked([] {
        if constexpr (std::is_same_v<T, bool>) return arbitree_type_bool();
        else if constexpr (std::is_integral_v<T>) return arbitree_type_int(sizeof(T), std::is_signed_v<T>);
        else if constexpr (std::is_same_v<T, float>) return arbitree_type_float();
        else if constexpr (std::is_same_v<T, double>) return arbitree_type_double();
        else if constexpr (std::is_same_v<T, const char *>) return arbitree_type_text();
        else if constexpr (std::is_same_v<T, Json>) return arbitree_type_json();
        else if constexpr (std::is_array_v<T>)
            return arbitree_type_array(type_of<std::remove_extent_t<T>>(), std::extent_v<T>);
        else return arbitree_describe(static_cast<const T *>(nullptr));
    }());
    return type;
}

namespace detail {

// Calls `pass` with the type and the address of a value.
template <class T, class Pass> void give(const T &value, Pass pass) {
    const auto &data = plain(value);
    checked(pass(type_of<Passed<T>>(), &data));
}

// Calls `fill` with the type and the address of a value that it is to write.
template <class T, class Fill> T take(Fill fill) {
    std::conditional_t<std::is_same_v<T, std::string>, const char *, T> data{};
    checked(fill(type_of<decltype(data)>(), &data));
    return data;
}

}  // namespace detail

// A path such as "board.goal". Keep one that is used in every tick, as in `static const Path goal = "board.goal";`.
class Path {
  public:
    Path(const char *text) : path_(detail::checked(arbitree_resolve(text))) {}
    const arbitree_path *get() const { return path_; }

  private:
    const arbitree_path *path_;
};

// What a leaf or a query sees and does. arbitree_call_json() lists its paths.
class Call {
  public:
    explicit Call(arbitree_call *call) : call_(call) {}

    size_t agent() const { return arbitree_call_agent(call_); }
    bool has(Path path) const { return arbitree_call_has(call_, path.get()); }
    template <class T> T get(Path path) const {
        return detail::take<T>([&](auto type, void *data) { return arbitree_call_get(call_, path.get(), type, data); });
    }
    // Writes "board.KEY" or "this".
    template <class T> void set(Path path, const T &value) const {
        detail::give(value, [&](auto type, const void *data) { return arbitree_call_put(call_, path.get(), type, data); });
    }
    template <class T> void emit(const T &command) const {
        detail::give(command, [&](auto type, const void *data) { return arbitree_call_send(call_, type, data); });
    }
    // The reason of a verifier that returns false. Other lambdas return their answers.
    template <class T> void answer(const T &value) const {
        detail::give(value, [&](auto type, const void *data) { return arbitree_call_answer(call_, type, data); });
    }
    void note(const std::string &text) const { detail::checked(arbitree_call_note(call_, text.c_str())); }
    double random() const { return arbitree_call_random(call_); }

  private:
    arbitree_call *call_;
};

// The functions of one native leaf, as arbitree_leaf has them.
struct Leaf {
    std::string name;
    std::function<bool(Call)> applicable, committed, verify, check;
    std::function<void(Call)> gain_control, lose_control, command, halt, next;
    std::function<double(Call)> cost;
    std::function<Status(Call)> tick;
    std::function<int64_t(Call)> start;
    std::function<Status(Call, int64_t ticket)> poll;
    std::function<void(Call, int64_t ticket)> cancel;

    // `give` returns the command. That of a job is what verifiers judge before the job starts.
    template <class Give> Leaf &commands(Give give) {
        command = [give](Call call) mutable { call.answer(give(call)); };
        return *this;
    }
};

// Your native leaves and queries. Each function that adds a leaf returns it, for further functions.
class Functions {
  public:
    Leaf &leaf(std::string name) {
        leaves_.emplace_back().name = std::move(name);
        return leaves_.back();
    }
    Leaf &condition(std::string name, decltype(Leaf::check) check) { return with(name, &Leaf::check, check); }
    Leaf &action(std::string name, decltype(Leaf::tick) tick) { return with(name, &Leaf::tick, tick); }
    Leaf &verifier(std::string name, decltype(Leaf::verify) verify) { return with(name, &Leaf::verify, verify); }
    Leaf &estimator(std::string name, decltype(Leaf::cost) cost) { return with(name, &Leaf::cost, cost); }
    template <class Give> Leaf &behavior(std::string name, Give command) { return leaf(name).commands(command); }
    Leaf &job(std::string name, decltype(Leaf::start) start, decltype(Leaf::poll) poll, decltype(Leaf::cancel) cancel) {
        Leaf &added = with(name, &Leaf::start, start);
        added.poll = std::move(poll);
        added.cancel = std::move(cancel);
        return added;
    }
    // `answer` reads "arguments.0" and so on, and returns the result.
    template <class Give> void query(std::string name, Give answer) {
        queries_.emplace_back().commands(answer).name = std::move(name);
    }

  private:
    friend class Host;

    template <class Function> Leaf &with(const std::string &name, Function Leaf::*member, const Function &function) {
        Leaf &added = leaf(name);
        added.*member = function;
        return added;
    }

    // A deque keeps its items where they are, and the library points to them.
    std::deque<Leaf> leaves_, queries_;
};

namespace detail {

template <auto member, class Result, class... Ticket> Result call_back(arbitree_call *call, Ticket... ticket, void *user) {
    const auto run = [&] { return static_cast<Result>((static_cast<Leaf *>(user)->*member)(Call(call), ticket...)); };
#if defined(__cpp_exceptions) || defined(_CPPUNWIND)
    try {
        return run();
    } catch (const std::exception &error) {
        arbitree_call_fail(call, error.what());
    } catch (...) {
        arbitree_call_fail(call, "an exception was thrown");
    }
    return Result();
#else
    return run();
#endif
}

template <auto member, class Result, class... Ticket> auto callback(const Leaf &leaf) {
    Result (*const function)(arbitree_call *, Ticket..., void *) = call_back<member, Result, Ticket...>;
    return leaf.*member ? function : nullptr;
}

inline arbitree_leaf in_c(Leaf &leaf) {
    arbitree_leaf it{};
    it.name = leaf.name.c_str();
    it.user = &leaf;
    it.applicable = callback<&Leaf::applicable, bool>(leaf);
    it.committed = callback<&Leaf::committed, bool>(leaf);
    it.gain_control = callback<&Leaf::gain_control, void>(leaf);
    it.lose_control = callback<&Leaf::lose_control, void>(leaf);
    it.command = callback<&Leaf::command, void>(leaf);
    it.verify = callback<&Leaf::verify, bool>(leaf);
    it.cost = callback<&Leaf::cost, double>(leaf);
    it.check = callback<&Leaf::check, bool>(leaf);
    it.tick = callback<&Leaf::tick, int>(leaf);
    it.halt = callback<&Leaf::halt, void>(leaf);
    it.next = callback<&Leaf::next, void>(leaf);
    it.start = callback<&Leaf::start, int64_t>(leaf);
    it.poll = callback<&Leaf::poll, int, int64_t>(leaf);
    it.cancel = callback<&Leaf::cancel, void, int64_t>(leaf);
    return it;
}

}  // namespace detail

// A graph with its agents. Its destructor halts what runs, so all that your lambdas capture must outlive it.
class Host {
  public:
    // `options` is JSON, as for arbitree_open().
    explicit Host(const std::string &path, const std::string &options = "{}", Functions functions = {}) {
        auto kept = std::make_shared<Functions>(std::move(functions));
        std::vector<arbitree_leaf> leaves;
        std::vector<arbitree_query> queries;
        for (Leaf &leaf : kept->leaves_) leaves.push_back(detail::in_c(leaf));
        for (Leaf &query : kept->queries_) queries.push_back({query.name.c_str(), detail::in_c(query).command, &query});
        arbitree_host *opened = detail::checked(
            arbitree_open_with(path.c_str(), options.c_str(), leaves.data(), leaves.size(), queries.data(), queries.size()));
        host_ = {opened, Close{std::move(kept)}};
    }

    // For the functions of arbitree.h.
    arbitree_host *get() const { return host_.get(); }

    size_t add_agent(const char *role = nullptr, const char *name = nullptr) {
        return number(arbitree_add_agent(get(), role, name));
    }
    // After each of these two, commands() gives those of the halting.
    void remove_agent(size_t agent) { detail::checked(arbitree_remove_agent(get(), agent)); }
    void reset_agent(size_t agent) { detail::checked(arbitree_reset_agent(get(), agent)); }

    std::string save(size_t agent) const {
        size_t size = 0;
        const void *bytes = detail::checked(arbitree_save(get(), agent, &size));
        return std::string(static_cast<const char *>(bytes), size);
    }
    size_t load(const std::string &saved) { return number(arbitree_load(get(), saved.data(), saved.size())); }

    template <class Observation> void tick(size_t agent, const Observation &seen, double dt = ARBITREE_NO_DT) {
        detail::checked(arbitree_tick_agent(get(), agent, dt, type_of<Observation>(), &seen));
    }
    // `dts` is empty, or has an item for each agent.
    template <class Observation>
    void tick(const std::vector<size_t> &agents, const std::vector<Observation> &seen, const std::vector<double> &dts = {}) {
        const bool fits = seen.size() == agents.size() && (dts.empty() || dts.size() == agents.size());
        if (!fits) detail::fail("each agent needs one observation, and one dt");
        detail::checked(arbitree_tick_agents(get(), agents.size(), agents.data(), dts.empty() ? nullptr : dts.data(),
                                             type_of<Observation>(), seen.data()));
    }

    // Those of the agent's latest tick.
    template <class Command> std::vector<Command> commands(size_t agent) const {
        std::vector<Command> all;
        for (size_t index = 0, count = arbitree_command_count(get(), agent); index < count; index++) {
            all.push_back(detail::take<Command>(
                [&](auto type, void *data) { return arbitree_command(get(), agent, index, type, data); }));
        }
        return all;
    }
    // arbitree_json() lists the paths.
    template <class T> T get(size_t agent, Path path) const {
        return detail::take<T>([&](auto type, void *data) { return arbitree_get(get(), agent, path.get(), type, data); });
    }
    // An event for the agent's next tick.
    void send(size_t agent, const char *name) { detail::checked(arbitree_send_json(get(), agent, name, nullptr)); }
    template <class T> void send(size_t agent, const char *name, const T &value) {
        detail::give(value, [&](auto type, const void *data) { return arbitree_send(get(), agent, name, type, data); });
    }
    // Writes "board.KEY".
    template <class T> void set(size_t agent, Path path, const T &value) {
        detail::give(value, [&](auto type, const void *data) { return arbitree_put(get(), agent, path.get(), type, data); });
    }

    void metric(const char *name, double value) { detail::checked(arbitree_metric(get(), name, value)); }
    void draw(const std::string &json) { detail::checked(arbitree_draw(get(), json.c_str())); }
    // False if the files were refused. arbitree_error() then says why.
    bool reload() { return arbitree_reload(get()); }
    void write_recording(const std::string &path) { detail::checked(arbitree_write_recording(get(), path.c_str())); }

  private:
    // It holds the lambdas, as closing calls them.
    struct Close {
        std::shared_ptr<Functions> functions;
        void operator()(arbitree_host *host) const { arbitree_close(host); }
    };

    static size_t number(size_t agent) {
        detail::checked(agent != ARBITREE_NO_AGENT);
        return agent;
    }

    std::unique_ptr<arbitree_host, Close> host_;
};

}  // namespace arbitree

#endif  // ARBITREE_HPP

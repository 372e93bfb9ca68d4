#include "analyzer/base/name_match.h"
#include "analyzer/report/export/short_name.h"
#include "test/unit/unit.h"

#include <glib.h>

static const struct {
    const char *name, *shortened;
} names[] = {
    {"Parser<int>::parse(int)", NULL},
    {"a_plain_c_function_whose_name_is_very_long_indeed", NULL},
    {"<alloc::vec::Vec<T, A> as core::ops::drop::Drop>::drop", "<Vec as Drop>::drop"},
    {"core::fmt::num::imp::<impl core::fmt::Display for u32>::fmt", "<impl Display for u32>::fmt"},
    {"core::ptr::drop_in_place::<alloc::vec::Vec<fn(u8) -> u8>>", "ptr::drop_in_place"},
    {"non-virtual thunk to shapes::Circle::area(double) const",
     "non-virtual thunk to Circle::area"},
    {"std::basic_ostream<char, std::char_traits<char> >::flush()@plt", "basic_ostream::flush@plt"},
    {"Text::operator std::basic_string<char, std::char_traits<char> >() const",
     "Text::operator basic_string"},
    {"thread 2: pool::Worker::run(void*) in process 1 (4 threads)", NULL},
    {"thread 2: some::name_space::pool::Worker::run(void*)", NULL},
    {"<unknown in a_library_with_a_long_name.so.6>", NULL},
    {"example.com/some/long/module/path.(*Server).Handle", NULL},
    {"json::detail::lexer<json::basic<std::map, int>, char const*>::get()", "lexer::get"},
    {"char& std::vector<char, std::allocator<char> >::emplace_back<char>(char&&)",
     "vector::emplace_back"},
    {"std::vector<int, std::allocator<int> >::operator[](unsigned long) const",
     "vector::operator[]"},
    {"bool __gnu_cxx::operator< <char*, std::string>(char* const&, char* const&)",
     "__gnu_cxx::operator<"},
    {"bool __gnu_cxx::operator!=<char*, std::string>(char* const&, char* const&)",
     "__gnu_cxx::operator!="},
    {"operator delete(void*, unsigned long, std::align_val_t)", "operator delete"},
    {"std::unique_ptr<Thing, std::default_delete<Thing> >::operator bool() const",
     "unique_ptr::operator bool"},
    {"(anonymous namespace)::read_everything(std::istream&) [clone .cold]",
     "read_everything [clone .cold]"},
    {"Table::sort[abi:cxx11](int) const::{lambda(int, int)#1}::operator()(int, int) const",
     "sort::{lambda#1}"},
    {"std::enable_if<(sizeof (int)>(2)), void>::type io::put<int>(int&)", "io::put"},
    {"decltype ({parm#1}->size()) container_size<std::string*>(std::string*)", "container_size"},
    {"regex_automata::dfa::search::find_forward::{{closure}}", "find_forward::{{closure}}"},
};

START_TEST(long_names_keep_their_scope_and_function)
{
    g_autofree char *shortened = short_name_new(names[_i].name);
    ck_assert_pstr_eq(shortened, names[_i].shortened);
}
END_TEST

/* Each row holds names, each followed by its short form. */
static const char *const sets[][9] = {
    {"a::Parser<int>::parse(int)", "Parser::parse", "main", "main", "main", "main"},
    {"f(int)", "f(int)", "f(std::vector<int> const&)", "f(vector const&)", "f", "f"},
    {"a::b::T::get()", "a::b::T::get", "c::b::T::get()", "c::b::T::get", "d::T::get()",
     "d::T::get"},
    {"T::get()", "T::get()", "T::get() const", "T::get() const"},
    {"std::vector<int, A<int> >::at(long)", "vector<int>::at(long)",
     "std::vector<int, A<int> >::at(char)", "vector<int>::at(char)",
     "std::vector<n::S<char>, A<n::S<char> > >::at(long)", "vector<S>::at"},
    {"Map<K, std::pair<K, int>, X>::find()", "Map<_, pair<_, int>>::find",
     "Map<K, std::pair<K, char>, X>::find()", "Map<_, pair<_, char>>::find"},
    {"core::ptr::drop_in_place<alloc::vec::Vec<u8>>", "ptr::drop_in_place<Vec>",
     "core::ptr::drop_in_place<alloc::string::String>", "ptr::drop_in_place<String>"},
    {"void run<main::{lambda()#1}>()", "run<{lambda#1}>", "void run<main::{lambda()#2}>()",
     "run<{lambda#2}>"},
    {"int n::f<int>()", "int n::f<int>()", "char n::f<int>()", "char n::f<int>()"},
};

START_TEST(names_that_look_alike_show_where_they_differ)
{
    const char *whole[4] = {0};
    size_t count = 0;
    for (; sets[_i][2 * count]; count++)
        whole[count] = sets[_i][2 * count];
    g_auto(GStrv) shortened = short_names_new(whole, count);
    for (size_t i = 0; i < count; i++)
        ck_assert_str_eq(shortened[i], sets[_i][2 * i + 1]);
}
END_TEST

START_TEST(any_bytes_stay_distinct_and_can_be_typed_back)
{
    enum { COUNT = 6000 };
    static const char *const pieces[] = {"<", ">",  "(",  ")", "[", "]", "{",        "}",   "::",
                                         " ", ", ", "()", "a", "b", "-", "operator", "a::", "<a>"};
    g_autoptr(GRand) random = g_rand_new_with_seed((guint32)_i);
    g_auto(GStrv) whole = g_new0(char *, COUNT + 1);
    for (int i = 0; i < COUNT; i++) {
        g_autoptr(GString) name = g_string_new(NULL);
        for (int left = g_rand_int_range(random, 0, 14); left > 0; left--)
            g_string_append(name, pieces[g_rand_int_range(random, 0, G_N_ELEMENTS(pieces))]);
        whole[i] = g_strdup(name->str);
    }
    g_auto(GStrv) shortened = short_names_new((const char *const *)whole, COUNT);
    g_autoptr(GHashTable) name_of = g_hash_table_new(g_str_hash, g_str_equal);
    for (int i = 0; i < COUNT; i++) {
        const char *other = g_hash_table_lookup(name_of, shortened[i]);
        if (other && strcmp(other, whole[i]) != 0)
            ck_abort_msg("'%s' and '%s' both became '%s'", other, whole[i], shortened[i]);
        g_hash_table_insert(name_of, shortened[i], whole[i]);
        if (strcmp(shortened[i], whole[i]) != 0 &&
            (strlen(shortened[i]) > strlen(whole[i]) || !name_is_short_for(shortened[i], whole[i])))
            ck_abort_msg("'%s' became '%s'", whole[i], shortened[i]);
    }
}
END_TEST

START_TEST(loose_names_match_whole_words)
{
    const char *name = "bool json::lexer<json::doc<int>, char>::scan_string(std::string&) const";
    const char *fitting[] = {"scan_string", "lexer::scan_string", "json::lexer::scan_string",
                             "lexer<doc>::scan_string", "scan_string(string&) const"};
    const char *others[] = {"scan",
                            "string",
                            "lexer",
                            "doc::scan_string",
                            "json::scan_string",
                            "lexer<char>::scan_string",
                            "scan_string(int)",
                            ""};
    for (size_t i = 0; i < G_N_ELEMENTS(fitting); i++)
        ck_assert_msg(name_is_short_for(fitting[i], name), "%s", fitting[i]);
    for (size_t i = 0; i < G_N_ELEMENTS(others); i++)
        ck_assert_msg(!name_is_short_for(others[i], name), "%s", others[i]);
    ck_assert(name_matches_wildcard("scan_*", name) && name_matches_wildcard("lexer::*", name) &&
              name_matches_wildcard("json::*str?ng", name));
    ck_assert(!name_matches_wildcard("*doc*", name) && !name_matches_wildcard("exer*", name));
}
END_TEST

START_TEST(deep_nesting_takes_little_time_and_stack)
{
    static const char *const units[] = {"<", "a::", "a<", "{", "operator ", "a("};
    g_autoptr(GString) first = g_string_new(NULL);
    for (int i = 0; i < 5000; i++)
        g_string_append(first, units[_i]);
    g_autofree char *second = g_strconcat(first->str, "x>::f()", NULL);
    g_string_append(first, "y>::f()");
    g_auto(GStrv) shortened = short_names_new((const char *[]){first->str, second}, 2);
    ck_assert_str_ne(shortened[0], shortened[1]);
    ck_assert(!name_is_short_for("a::a::g", second) && !name_matches_wildcard("g*", second));
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, long_names_keep_their_scope_and_function, 0, G_N_ELEMENTS(names));
    tcase_add_loop_test(tests, names_that_look_alike_show_where_they_differ, 0, G_N_ELEMENTS(sets));
    tcase_add_loop_test(tests, any_bytes_stay_distinct_and_can_be_typed_back, 0, 4);
    tcase_add_test(tests, loose_names_match_whole_words);
    tcase_add_loop_test(tests, deep_nesting_takes_little_time_and_stack, 0, 6);
}

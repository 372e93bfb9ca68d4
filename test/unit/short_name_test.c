#include "analyzer/report/export/short_name.h"
#include "test/unit/unit.h"

#include <glib.h>

static const struct {
    const char *name, *shortened;
} names[] = {
    {"Parser<int>::parse(int)", NULL},
    {"a_plain_c_function_whose_name_is_very_long_indeed", NULL},
    {"<alloc::vec::Vec<T, A> as core::ops::drop::Drop>::drop", NULL},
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
    {"(anonymous namespace)::read_everything(std::istream&) [clone .cold]", "read_everything"},
    {"Table::sort[abi:cxx11](int) const::{lambda(int, int)#1}::operator()(int, int) const",
     "{lambda#1}::operator()"},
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

START_TEST(any_bytes_give_a_shorter_name_or_none)
{
    static const char *const pieces[] = {"<", ">", "(", ")", "[", "]", "::", " ", "operator", "-"};
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int i = 0; i < 20000; i++) {
        g_autoptr(GString) name = g_string_new(NULL);
        while (name->len < 48)
            g_string_append(name, pieces[g_rand_int_range(random, 0, G_N_ELEMENTS(pieces))]);
        g_autofree char *exact = g_strdup(name->str), *shortened = short_name_new(exact);
        if (shortened && (!*shortened || strlen(shortened) >= name->len))
            ck_abort_msg("%s became %s", exact, shortened);
    }
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, long_names_keep_their_scope_and_function, 0, G_N_ELEMENTS(names));
    tcase_add_test(tests, any_bytes_give_a_shorter_name_or_none);
}

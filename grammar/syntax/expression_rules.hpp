// The grammar of expressions. Private to parser.cpp.
//
// Rules with a step are aliases, since an action is found by the rule's exact type.
#pragma once

#include "syntax/token_rules.hpp"

namespace gpol::syntax {

using ast::ExprKind;
using ast::Op;

struct Expression;

// Strings. Between the quotes, rules match characters and not tokens.
struct Interpolation : seq<Key<"{", &Cursor::open_interpolation>, Expression,
                           Need<Lexeme<one<'}'>, &Cursor::close>, "`}`">> {};
using PlainText = Note<plus<not_one<'"', '\\', '{', '\n', '\r'>>, &Builder::string_text>;
using Escape = Note<seq<one<'\\'>, tao::pegtl::utf8::not_one<'\n', '\r'>>, &Builder::string_escape>;
using StringPiece = Note<plus<sor<PlainText, Escape>>, &Builder::string_piece>;
struct QuotedText : seq<one<'"'>, star<sor<StringPiece, Interpolation>>, one<'"'>> {};
struct RawText : seq<one<'\''>, star<not_one<'\'', '\n', '\r'>>, one<'\''>> {};
using OpenString = Note<seq<one<'"', '\''>, star<not_one<'\n', '\r'>>>, &Builder::fail_open_string>;
struct String
    : sor<Token<QuotedText, &Builder::string>, Token<RawText, &Builder::raw_string>, OpenString> {};

// Numbers, units and dates.
struct Digits : plus<digit> {};
struct Decimal : seq<Digits, opt<one<'.'>, Digits>> {};
struct Malformed : seq<Decimal, sor<seq<one<'.', '_'>, star<sor<digit, one<'.', '_'>>>>,
                                    seq<one<'e', 'E'>, opt<one<'-', '+'>>, Digits>>> {};
struct UnitName : seq<WordThat<keywords::can_be_unit>, not_at<one<'.', '(', '['>>,
                      not_at<Blanks, one<'"', '\''>>> {};
struct Unit : seq<Lexeme<UnitName, &Builder::unit_factor>,
                  star<Lexeme<seq<one<'*', '/'>, UnitName>, &Builder::unit_factor>>, Gap> {};
struct AssignedName : seq<identifier, Blanks, one<'='>, not_at<one<'='>>> {};
struct Number : sor<Note<Malformed, &Builder::fail_number>,
                    seq<Token<Decimal, &Builder::leaf<ExprKind::Number>>,
                        opt<SameLine, not_at<AssignedName>, On<&Builder::number_unit, Unit>>>> {};
struct DayOrMonth : seq<one<'-'>, digit, opt<digit>> {};
struct TimeOfDay : seq<one<'T'>, Digits, star<one<':'>, Digits>> {};
using Date =
    Token<seq<digit, digit, digit, digit, DayOrMonth, DayOrMonth, not_at<digit>, opt<TimeOfDay>>,
          &Builder::date>;

// The start of the next statement or attribute, found where an unfinished one needed a value.
struct Unreserved : seq<not_at<WordIn<keywords::kReserved>>, identifier> {};
struct NextStatement
    : seq<NewLine, sor<at<WordThat<keywords::is_opener>, plus<blank>, sor<one<'"'>, Unreserved>>,
                       seq<If<&Cursor::outside_brackets>, at<AssignedName>>>> {};

struct QuantifierBody
    : seq<at<one<':'>>, If<&Builder::has_quantifier_head>, Key<":", &Builder::quantifier_head>,
          Expression, opt<Key<",">>, Need<Close<")">, "`)`">> {};
struct Arguments
    : sor<Close<")">,
          seq<Expression,
              sor<QuantifierBody, Close<")">,
                  seq<Need<Key<",">, "`,` or `)`">, Items<Expression, ")", "`,` or `)`">>>>> {};
struct NameOrCall : sor<On<&Builder::call, at<identifier, Blanks, one<'('>>,
                           Token<identifier, &Builder::word>, Open<"(">, Arguments>,
                        Token<identifier, &Builder::leaf<ExprKind::Name>>> {};

struct MapEntry : seq<Expression, Need<Key<":">, "`:`">, Expression> {};
using List = On<&Builder::list, Open<"[">, Items<Expression, "]", "`,` or `]`">>;
using Map = On<&Builder::map, Open<"{">, Items<MapEntry, "}", "`,` or `}`">>;
using Parentheses = On<&Builder::parentheses, Open<"(">, Expression, Need<Close<")">, "`)`">>;

struct Primary : sor<seq<at<Unreserved>, sor<seq<NextStatement, Expected<"a value">>, NameOrCall>>,
                     String, Date, Number, Parentheses, List, Map,
                     Token<sor<Text<"true">, Text<"false">>, &Builder::leaf<ExprKind::Bool>>,
                     Key<"unlimited", &Builder::leaf<ExprKind::Unlimited>>, Expected<"a value">> {};

struct Member
    : seq<GoesOn, Key<".">, Need<seq<GoesOn, Token<identifier, &Builder::member>>, "a field">> {};
using Index = On<&Builder::index, SameLine, Open<"[">, Expression, Need<Close<"]">, "`]`">>;
struct Postfix : seq<Primary, star<sor<Member, Index>>> {};

// Operators, tightest first.
template <Spelling spelling, Op op>
using Sign = Key<spelling, &Builder::operation<op>>;
template <class... Rules>
struct Nested : seq<On<&Cursor::open_operator>, Rules..., On<&Cursor::close>> {};
template <class Signs, class Operand>
struct LeftChain : seq<Operand, star<On<&Builder::binary, Signs, Operand>>> {};

struct Signed : sor<On<&Builder::unary, Sign<"-", Op::Negate>, Nested<Signed>>, Postfix> {};
struct Product
    : LeftChain<seq<GoesOn,
                    sor<Sign<"*", Op::Multiply>, Sign<"/", Op::Divide>, Sign<"%", Op::Remainder>>>,
                Signed> {};
struct Sum : LeftChain<seq<GoesOn, sor<Sign<"+", Op::Add>, Sign<"-", Op::Subtract>>>, Product> {};
using Fallback = On<&Builder::fallbacks, Sum, star<GoesOn, Sign<"??", Op::Fallback>, Sum>>;

struct NotIn : seq<Text<"not">, Blanks, Text<"in">> {};
struct Comparator : sor<Sign<"==", Op::Equal>, Sign<"!=", Op::NotEqual>, Sign<"<=", Op::LessEqual>,
                        Sign<">=", Op::GreaterEqual>, Sign<"<", Op::Less>, Sign<">", Op::Greater>,
                        Sign<"in", Op::In>, Token<NotIn, &Builder::operation<Op::NotIn>>> {};
struct LoneEquals : seq<one<'='>, not_at<one<'<', '>', '~'>>> {};
struct Comparison : seq<Fallback,
                        opt<GoesOn, On<&Builder::binary, Comparator, Fallback>,
                            opt<GoesOn, On<&Builder::fail_chain, Comparator>>>,
                        opt<GoesOn, Note<LoneEquals, &Builder::fail_assignment>>> {};

struct Negation : sor<On<&Builder::unary, Sign<"not", Op::Not>, Nested<Negation>>, Comparison> {};
struct Conjunction : LeftChain<Sign<"and", Op::And>, Negation> {};
struct Disjunction : LeftChain<Sign<"or", Op::Or>, Conjunction> {};

struct IfThenElse
    : seq<Sign<"if", Op::None>, Nested<Expression, Need<Key<"then">, "`then`">, Expression>,
          sor<Key<"else">, On<&Builder::fail_missing_else>>> {};
struct Expression : sor<On<&Builder::conditionals, plus<IfThenElse>, Disjunction>, Disjunction> {};

}  // namespace gpol::syntax

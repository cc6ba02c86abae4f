#include "problems/call.hpp"

#include <ostream>

#include "problems/description.hpp"

namespace tandem::testing {
namespace {

template <class Option>
void vary(Calls& calls, bool Takes::* taken, Option Call::* option, std::initializer_list<Option> values) {
  Calls varied;
  for (const Call& call : calls) {
    if (!(call.takes().*taken)) {
      varied.push_back(call);
      continue;
    }
    for (const Option value : values) varied.emplace_back(call).*option = value;
  }
  calls = std::move(varied);
}

}  // namespace

Family Call::family() const {
  const Family family = description().family;
  return family == Family::qr && m < n && (solves() || refines()) ? Family::lq : family;
}

Role Call::role() const { return description().role; }
Sizes Call::sizes() const { return description().sizes(*this); }

Call Call::as(Routine other) const {
  Call call = *this;
  call.routine = other;
  return call;
}

bool Call::wants_vectors() const {
  return diagonalizes() && (takes().compz ? compz != Basis::none : jobz == Job::vectors);
}

bool Call::writes_a() const {
  return takes().writes_a && (!diagonalizes() || (wants_vectors() && !selects()));
}

Index Call::order() const {
  return family() == Family::lq || (takes().vect && vect == BidiagonalFactor::p) ? n : m;
}

bool Call::reads(Index i, Index j) const { return takes().a && description().reads(*this, i, j); }

bool Call::refers_to(Index i, Index j) const { return (description().fills_a && writes_a()) || reads(i, j); }

Calls with_every_option(Calls calls) {
  for (Call& call : calls) call.nrhs = call.takes().nrhs ? call.nrhs : 0;
  vary(calls, &Takes::uplo, &Call::uplo, {Uplo::lower, Uplo::upper});
  vary(calls, &Takes::trans, &Call::trans, {Op::none, Op::transpose, Op::adjoint});
  std::erase_if(calls, [](const Call& call) { return call.takes().unitary && call.trans == Op::transpose; });
  vary(calls, &Takes::diag, &Call::diag, {Diag::non_unit, Diag::unit});
  vary(calls, &Takes::side, &Call::side, {Side::left, Side::right});
  vary(calls, &Takes::norm, &Call::norm, {Norm::one, Norm::infinity});
  vary(calls, &Takes::itype, &Call::itype, {Pencil::ax_lbx, Pencil::abx_lx, Pencil::bax_lx});
  vary(calls, &Takes::jobz, &Call::jobz, {Job::vectors, Job::values});
  vary(calls, &Takes::compz, &Call::compz, {Basis::identity, Basis::given, Basis::none});
  vary(calls, &Takes::vect, &Call::vect, {BidiagonalFactor::q, BidiagonalFactor::p});
  vary(calls, &Takes::jobvl, &Call::jobvl, {Job::vectors, Job::values});
  vary(calls, &Takes::jobvr, &Call::jobvr, {Job::vectors, Job::values});
  return calls;
}

double flops(const Call& call, bool complex) { return call.description().flops(call, {complex}); }

Bounds bounds_of(const Subset& subset) {
  if (const auto* places = std::get_if<Range>(&subset))
    return {.range = 'I', .il = places->begin + 1, .iu = places->end};
  if (const auto* values = std::get_if<Interval>(&subset)) return {'V', values->lower, values->upper};
  return {};
}

std::ostream& operator<<(std::ostream& out, const Call& call) {
  const Takes& takes = call.takes();
  const auto number = [&](bool taken, const char* name, auto value) {
    if (taken) out << ' ' << name << '=' << value;
  };
  const auto letter = [&](bool taken, const char* name, auto option) {
    number(taken, name, static_cast<char>(option));
  };
  const Bounds bounds = bounds_of(call.subset);
  out << listing(call.routine).name << " m=" << call.m << " n=" << call.n;
  number(takes.k || takes.vect, "k", call.k);
  number(takes.nrhs, "nrhs", call.nrhs);
  letter(takes.uplo, "uplo", call.uplo);
  letter(takes.trans, "trans", call.trans);
  letter(takes.diag, "diag", call.diag);
  letter(takes.side, "side", call.side);
  letter(takes.norm, "norm", call.norm);
  number(takes.itype, "itype", static_cast<int>(call.itype));
  letter(takes.jobz, "jobz", call.jobz);
  letter(takes.compz, "compz", call.compz);
  if (bounds.range == 'I') out << " il=" << bounds.il << " iu=" << bounds.iu;
  if (bounds.range == 'V') out << " vl=" << bounds.vl << " vu=" << bounds.vu;
  if (takes.increments) out << " incx=" << call.incx << " incy=" << call.incy;
  if (takes.active) out << " ilo=" << call.active.begin + 1 << " ihi=" << call.active.end;
  letter(takes.vect, "vect", call.vect);
  letter(takes.jobu, "jobu", call.jobu);
  letter(takes.jobvt, "jobvt", call.jobvt);
  letter(takes.jobvl, "jobvl", call.jobvl);
  letter(takes.jobvr, "jobvr", call.jobvr);
  letter(takes.balanc, "balanc", call.balanc);
  letter(takes.sense, "sense", call.sense);
  letter(takes.sorts, "sort", call.sorts ? 'S' : 'N');
  number(call.refines(), "precision", to_string(call.precision));
  return out;
}

}  // namespace tandem::testing

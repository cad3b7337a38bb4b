// Answers layout questions with LLVM itself: one tab-separated question a line, one answer a line.
// A constant is its scalars in hexadecimal, in order. `?` means that LLVM has no answer.

#include "llvm/ADT/StringExtras.h"
#include "llvm/Analysis/ConstantFolding.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/AsmParser/Parser.h"
#include "llvm/CodeGen/ValueTypes.h"
#include "llvm/IR/ConstantFold.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/Operator.h"
#include "llvm/Support/Error.h"
#include "llvm/Support/SourceMgr.h"
#include <iostream>

using namespace llvm;
using Words = SmallVector<StringRef>;

static LLVMContext context;
static Module module("oracle", context);
static DataLayout target;
static std::string answer;

template <class... Values> static void say(const Values &...values) {
  raw_string_ostream out(answer);
  ((out << values << ' '), ...);
}

static Words words_of(StringRef text, char separator, bool keep_empty = false) {
  Words words;
  text.split(words, separator, -1, keep_empty);
  return words;
}

static int64_t number(StringRef text) { return std::stoll(text.str()); }

static Type *type(StringRef text) {
  SMDiagnostic error;
  return parseType(text.str(), error, module);
}

static void set_target(StringRef text) {
  auto parsed = DataLayout::parse(text);
  if (!parsed) {
    consumeError(parsed.takeError());
    return say("refused");
  }
  target = *parsed;
  auto bytes = [](MaybeAlign align) { return align ? align->value() : 0; };
  say(+target.isBigEndian(), bytes(target.getStackAlignment()), bytes(target.getFunctionPtrAlign()),
      int(target.getFunctionPtrAlignType()), target.getAllocaAddrSpace(), target.getProgramAddressSpace(),
      target.getDefaultGlobalsAddressSpace());
  for (unsigned space : {0, 1, 2, 3, 7, 10, 270, 999})
    say(target.getPointerSizeInBits(space), target.getPointerSize(space), target.getIndexSizeInBits(space),
        target.getPointerABIAlignment(space).value(), target.getPointerPrefAlignment(space).value(),
        +target.isNonIntegralAddressSpace(space), +target.hasUnstableRepresentation(space),
        +target.hasExternalState(space));
}

static void legal(unsigned width) {
  Type *smallest = target.getSmallestLegalIntType(context, width);
  say(+target.isLegalInteger(width), smallest ? smallest->getIntegerBitWidth() : 0,
      target.getLargestLegalIntTypeSizeInBits());
}

static void layout(Type *ty) {
  if (!ty->isSized())
    return say("unsized");
  say(*ty, target.getTypeSizeInBits(ty).getKnownMinValue(), target.getTypeStoreSize(ty).getKnownMinValue(),
      target.getTypeAllocSize(ty).getKnownMinValue(), target.getABITypeAlign(ty).value(),
      target.getPrefTypeAlign(ty).value(), +target.getTypeAllocSize(ty).isScalable());
  if (auto *record = dyn_cast<StructType>(ty)) {
    say(+target.getStructLayout(record)->hasPadding());
    for (TypeSize offset : target.getStructLayout(record)->getMemberOffsets())
      say(offset.getKnownMinValue());
  }
}

static void global(Type *ty, uint64_t explicit_align, bool initialized) {
  GlobalVariable variable(ty, false, GlobalValue::ExternalLinkage,
                          initialized ? Constant::getNullValue(ty) : nullptr);
  variable.setAlignment(MaybeAlign(explicit_align));
  say(target.getPreferredAlign(&variable).value());
}

static void gep(Type *ty, StringRef text, bool wraps, unsigned space) {
  SmallVector<Value *> indices;
  Type *reached = nullptr;
  for (StringRef word : words_of(text, ' ')) {
    unsigned width = reached && reached->isStructTy() ? 32 : 64;
    indices.push_back(ConstantInt::getSigned(IntegerType::get(context, width), number(word)));
    reached = reached ? GetElementPtrInst::getTypeAtIndex(reached, indices.back()) : ty;
    if (!reached)
      return say("refused");
  }
  if (!wraps)
    return say(target.getIndexedOffsetInType(ty, indices));
  APInt offset(target.getIndexSizeInBits(space), 0);
  GEPOperator::accumulateConstantOffset(ty, SmallVector<const Value *>(indices.begin(), indices.end()), target, offset);
  say(offset);
}

static void indices(Type *ty, int64_t bytes) {
  APInt offset(target.getIndexSizeInBits(0), bytes, true);
  for (const APInt &index : target.getGEPIndicesForOffset(ty, offset))
    say(index);
  say(offset, *ty);
}

static const Instruction::CastOps casts[] = {
    Instruction::Trunc,    Instruction::ZExt,     Instruction::SExt,    Instruction::FPTrunc,
    Instruction::FPExt,    Instruction::FPToUI,   Instruction::FPToSI,  Instruction::UIToFP,
    Instruction::SIToFP,   Instruction::PtrToInt, Instruction::IntToPtr, Instruction::BitCast,
    Instruction::AddrSpaceCast};

static void cast_between(Type *from, Type *to) {
  bool possible = false;
  for (auto op : casts)
    if (CastInst::castIsValid(op, from, to)) {
      possible = true;
      say(Instruction::getOpcodeName(op), +CastInst::isNoopCast(op, from, to, target));
    }
  say(+CastInst::isBitOrNoopPointerCastable(from, to, target));
  // LLVM cannot be asked to choose a cast from `<1 x ptr>` to `ptr`; only a bitcast is valid.
  bool unaskable = from->isVectorTy() && to->isPointerTy();
  for (int signs = 0; signs < 4; signs++)
    say(from == to   ? "none"
        : !possible ? "impossible"
        : unaskable ? "bitcast"
                    : Instruction::getOpcodeName(
                          CastInst::getCastOpcode(PoisonValue::get(from), signs & 1, to, signs & 2)));
}

static uint64_t part_count(Type *ty) {
  if (auto *vector = dyn_cast<FixedVectorType>(ty))
    return vector->getNumElements();
  return ty->isArrayTy() ? ty->getArrayNumElements() : ty->getStructNumElements();
}

static Constant *read_constant(Type *ty, StringRef &text) {
  if (ty->isAggregateType() || ty->isVectorTy()) {
    SmallVector<Constant *> parts;
    for (uint64_t index = 0; index < part_count(ty); index++)
      parts.push_back(read_constant(GetElementPtrInst::getTypeAtIndex(ty, index), text));
    if (auto *record = dyn_cast<StructType>(ty))
      return ConstantStruct::get(record, parts);
    return ty->isArrayTy() ? ConstantArray::get(cast<ArrayType>(ty), parts) : ConstantVector::get(parts);
  }
  StringRef word;
  std::tie(word, text) = text.split(' ');
  APInt bits(target.getTypeSizeInBits(ty), word, 16);
  if (ty->isFloatingPointTy())
    return ConstantFP::get(context, APFloat(ty->getFltSemantics(), bits));
  Constant *integer = ConstantInt::get(context, bits);
  return ty->isPointerTy() ? ConstantExpr::getIntToPtr(integer, ty) : integer;
}

static void say_bits(const APInt &bits) { say(StringRef(toString(bits, 16, false)).lower()); }

static bool say_parts(Constant *value) {
  if (!value)
    return false;
  Type *ty = value->getType();
  auto *expression = dyn_cast<ConstantExpr>(value);
  if (ty->isAggregateType() || ty->isVectorTy()) {
    for (uint64_t index = 0; index < part_count(ty); index++)
      if (!say_parts(value->getAggregateElement(index)))
        return false;
  } else if (isa<UndefValue>(value))
    say("poison");
  else if (auto *integer = dyn_cast<ConstantInt>(value))
    say_bits(integer->getValue());
  else if (auto *real = dyn_cast<ConstantFP>(value))
    say_bits(real->getValue().bitcastToAPInt());
  else if (value->isNullValue())
    say(0);
  else if (expression && expression->getOpcode() == Instruction::IntToPtr)
    return say_parts(ConstantFoldIntegerCast(expression->getOperand(0), target.getIntPtrType(ty), false, target));
  else
    return false;
  return true;
}

static void say_constant(Constant *value) {
  if (!say_parts(value))
    answer = "?";
  else if (StringRef(answer).contains("poison"))
    answer = "poison";
}

static void fold_cast(StringRef name, Type *from, StringRef value, Type *to) {
  Constant *operand = read_constant(from, value);
  // Where neither count divides the other, LLVM's direct fold has the wrong type: go through an integer.
  if (name == "bitcast" && from->isVectorTy() && to->isVectorTy() && part_count(from) % part_count(to) &&
      part_count(to) % part_count(from))
    operand = ConstantFoldCastOperand(Instruction::BitCast, operand,
                                      IntegerType::get(context, target.getTypeSizeInBits(from)), target);
  for (auto op : casts)
    if (name == Instruction::getOpcodeName(op))
      say_constant(ConstantFoldCastOperand(op, operand, to, target));
}

// Every binary instruction, `fneg`, and `fcmp` with each predicate.
static void arithmetic(Type *ty, StringRef operands) {
  Constant *a = read_constant(ty, operands), *b = read_constant(ty, operands);
  for (auto op : {Instruction::FAdd, Instruction::FSub, Instruction::FMul, Instruction::FDiv, Instruction::FRem})
    say_constant(ConstantFoldBinaryOpOperands(op, a, b, target));
  say_constant(ConstantFoldUnaryOpOperand(Instruction::FNeg, a, target));
  for (auto predicate : CmpInst::FCmpPredicates())
    say_constant(ConstantFoldCompareInstruction(predicate, a, b));
}

// `refusal` is the answer if LLVM declines.
static void call(StringRef name, Type *result, StringRef operand_types, StringRef operands, StringRef refusal) {
  static TargetLibraryInfoImpl library(Triple("x86_64-unknown-linux-gnu"));
  TargetLibraryInfo known(library);
  SmallVector<Type *> types;
  SmallVector<Constant *> constants;
  for (StringRef text : words_of(operand_types, ';')) {
    types.push_back(type(text));
    constants.push_back(read_constant(types.back(), operands));
  }
  auto *function = Function::Create(FunctionType::get(result, types, false), Function::ExternalLinkage, name, module);
  CallInst *site = CallInst::Create(function, SmallVector<Value *>(constants.begin(), constants.end()));
  say_constant(canConstantFoldCallTo(site, function) ? ConstantFoldCall(site, function, constants, &known) : nullptr);
  if (answer == "?")
    answer = refusal;
  site->deleteValue();
  function->eraseFromParent();
}

static void load(Type *source, StringRef value, Type *ty, int64_t offset) {
  Constant *constant = read_constant(source, value);
  // Padding may read as anything. LLVM picks zeros, as we do, except after a scalar of all ones.
  if (constant->isAllOnesValue() && offset + target.getTypeStoreSize(ty) > target.getTypeStoreSize(source))
    return say("?");
  say_constant(ConstantFoldLoadFromConst(constant, ty, APInt(64, offset, true), target));
}

static void integers(const APInt &a, const APInt &b) {
  say(a.popcount(), a.countl_zero(), a.countr_zero(), toString(a, 10, false), toString(a, 10, true));
  if (a.getBitWidth() % 16 == 0)
    say_bits(a.byteSwap());
  for (auto op : {&APInt::sadd_ov, &APInt::ssub_ov, &APInt::smul_ov, &APInt::uadd_ov, &APInt::usub_ov, &APInt::umul_ov}) {
    bool overflowed;
    say_bits((a.*op)(b, overflowed));
    say(+overflowed);
  }
}

static void value_type(Type *ty, Type *other_ty) {
  EVT vt = EVT::getEVT(ty), other = EVT::getEVT(other_ty);
  say(vt, *vt.getTypeForEVT(context), +vt.isSimple(), +vt.isExtended(), +vt.isInteger(), +vt.isScalarInteger(),
      +vt.isFloatingPoint(), +vt.isVector(), +vt.isScalableVector(), +vt.isByteSized(), +vt.isRound(),
      +vt.isOverloaded());
  say(+vt.is16BitVector(), +vt.is32BitVector(), +vt.is64BitVector(), +vt.is128BitVector(), +vt.is256BitVector(),
      +vt.is512BitVector(), +vt.is1024BitVector(), +vt.is2048BitVector());
  say(vt.getSizeInBits().getKnownMinValue(), vt.getScalarSizeInBits(), vt.getStoreSize().getKnownMinValue(),
      vt.getStoreSizeInBits().getKnownMinValue(), +vt.bitsEq(other), +vt.knownBitsLT(other), +vt.knownBitsGT(other));
  // `changeTypeToInteger` asserts where a simple type's result is extended.
  say(vt.getScalarType(), vt.changeElementType(context, EVT::getIntegerVT(context, vt.getScalarSizeInBits())),
      vt.changeElementType(context, other));
  if (vt.isScalarInteger())
    say(vt.getRoundIntegerType(context), vt.getHalfSizedIntegerVT(context));
  if (!vt.isVector())
    return;
  say(+vt.isPow2VectorType(), vt.getPow2VectorType(context), vt.widenIntegerVectorElementType(context),
      vt.getDoubleNumVectorElementsVT(context));
  if (vt.getVectorMinNumElements() % 2 == 0)
    say(vt.getHalfNumVectorElementsVT(context));
}

static void simple_vectors() {
  for (auto vectors : {MVT::fixedlen_vector_valuetypes(), MVT::scalable_vector_valuetypes()})
    for (MVT vt : vectors)
      say(EVT(vt));
}

static void ask(const Words &q) {
  if (q[0] == "target")
    set_target(q[1]);
  else if (q[0] == "legal")
    legal(number(q[1]));
  else if (q[0] == "parse")
    type(q[1]) ? say(*type(q[1])) : say("refused");
  else if (q[0] == "layout")
    layout(type(q[1]));
  else if (q[0] == "global")
    global(type(q[1]), number(q[2]), number(q[3]));
  else if (q[0] == "gep")
    gep(type(q[1]), q[2], true, number(q[3]));
  else if (q[0] == "exact gep")
    gep(type(q[1]), q[2], false, 0);
  else if (q[0] == "indices")
    indices(type(q[1]), number(q[2]));
  else if (q[0] == "containing")
    say(target.getStructLayout(cast<StructType>(type(q[1])))->getElementContainingOffset(number(q[2])));
  else if (q[0] == "cast")
    cast_between(type(q[1]), type(q[2]));
  else if (q[0] == "fold")
    fold_cast(q[1], type(q[2]), q[3], type(q[4]));
  else if (q[0] == "arithmetic")
    arithmetic(type(q[1]), q[2]);
  else if (q[0] == "intrinsic" || q[0] == "libm")
    call(q[1], type(q[2]), q[3], q[4], q[5]);
  else if (q[0] == "load")
    load(type(q[1]), q[2], type(q[3]), number(q[4]));
  else if (q[0] == "integers")
    integers(APInt(number(q[1]), q[2], 16), APInt(number(q[1]), q[3], 16));
  else if (q[0] == "value type")
    value_type(type(q[1]), type(q[2]));
  else if (q[0] == "simple vectors")
    simple_vectors();
}

int main() {
  for (std::string line; std::getline(std::cin, line); answer.clear()) {
    ask(words_of(line, '\t', true));
    std::cout << StringRef(answer).rtrim().str() << std::endl;
  }
}

// LLVM's side of each row. Each function does its work `count` times and gives the last result.

#include "llvm/IR/Constants.h"
#include "llvm/IR/DataLayout.h"
#include "llvm/Support/Error.h"

using namespace llvm;

static LLVMContext context;
static std::string text;
static DataLayout target;
// LLVM caches a layout for each type, so an uncached run needs a type for each repetition.
static std::vector<StructType *> records;

// Forgets every cached layout. This is not timed.
extern "C" void llvm_prepare(const char *datalayout, size_t len, size_t count) {
  auto integer = [](unsigned width) { return IntegerType::get(context, width); };
  while (records.size() < count)
    records.push_back(StructType::create(
        {integer(8), integer(32), integer(16), Type::getDoubleTy(context), PointerType::get(context, 0),
         ArrayType::get(integer(32), 4), integer(8), integer(64)}));
  text.assign(datalayout, len);
  target = DataLayout(text);
}

extern "C" uint64_t llvm_lay_out(size_t count) {
  uint64_t size = 0;
  for (size_t index = 0; index < count; index++)
    size = target.getStructLayout(records[index])->getSizeInBytes().getFixedValue();
  return size;
}

extern "C" uint64_t llvm_parse(size_t count) {
  uint64_t width = 0;
  while (count--)
    width = cantFail(DataLayout::parse(text)).getPointerSizeInBits(0);
  return width;
}

extern "C" uint64_t llvm_indexed_offset(size_t count) {
  auto index = [](int value) { return ConstantInt::get(Type::getInt32Ty(context), value); };
  static Value *const indices[] = {index(1), index(5), index(2)};
  uint64_t offset = 0;
  while (count--)
    offset = target.getIndexedOffsetInType(records[0], indices);
  return offset;
}

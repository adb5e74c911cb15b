/* Marks in clang's syntax tree what its IR would not show, before that IR is made. */
#ifndef CLOISON_CC_FRONTEND_ANNOTATE_H
#define CLOISON_CC_FRONTEND_ANNOTATE_H

#include <clang/AST/ASTContext.h>
#include <clang/CodeGen/ModuleBuilder.h>

#include "tools/cloison-cc/frontend/source.h"

/* Whether it is intptr_t or uintptr_t. */
bool is_intcap(clang::QualType type);

/* It must see each declaration before `generator` does. */
std::unique_ptr<clang::ASTConsumer> make_annotator(clang::ASTContext &context,
                                                   clang::CodeGenerator &generator, Source &source);

#endif

/* Reads the Matrix Market format: every field and symmetry, as coordinates or as an array. */
#include "bench/input/text.h"

#include <strings.h>

typedef enum { COORDINATE, ARRAY } Format;
typedef enum { REAL, INTEGER, COMPLEX, PATTERN, DOUBLE, UNSIGNED } Field;
typedef enum { GENERAL, SYMMETRIC, SKEW_SYMMETRIC, HERMITIAN } Symmetry;

static const char *const formats[]    = {"coordinate", "array", NULL};
static const char *const fields[]     = {"real", "integer", "complex", "pattern", "double", "unsigned-integer", NULL};
static const char *const symmetries[] = {"general", "symmetric", "skew-symmetric", "hermitian", NULL};

typedef struct {
  Text      text;
  Format    format;
  Field     field;
  Symmetry  symmetry;
  PetscInt  rows, columns, promised;
  long long first_line_above, first_line_below; /* the diagonal; 0 for none */
  Triplets  triplets;
} Market;

static PetscErrorCode Choose(const Text *text, int word, const char *const names[], const char allowed[], int *choice)
{
  PetscFunctionBeginUser;
  for (*choice = 0; names[*choice] && strcasecmp(text->words[word], names[*choice]) != 0;) ++*choice;
  CheckText(text, names[*choice], "the banner has \"%.40s\" where it needs %s", text->words[word], allowed);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode ReadBanner(Market *market)
{
  Text *text   = &market->text;
  int   object = 0, format = 0, field = 0, symmetry = 0;

  PetscFunctionBeginUser;
  PetscCall(TextNextLine(text, PETSC_FALSE));
  CheckText(text, !text->at_end, "the file is empty");
  CheckText(text, !strcasecmp(text->words[0], "%%MatrixMarket") || !strcasecmp(text->words[0], "%MatrixMarket"),
            "this is not a PETSc binary matrix, and it lacks the banner of a Matrix Market file, such as "
            "\"%%%%MatrixMarket matrix coordinate real general\"");
  CheckText(text, text->count == 5,
            "the banner has %d words, and needs 5: %%%%MatrixMarket matrix FORMAT FIELD SYMMETRY", text->count);
  PetscCall(Choose(text, 1, (const char *const[]){"matrix", NULL}, "matrix", &object));
  PetscCall(Choose(text, 2, formats, "coordinate or array", &format));
  PetscCall(Choose(text, 3, fields, "real, integer, complex or pattern", &field));
  PetscCall(Choose(text, 4, symmetries, "general, symmetric, skew-symmetric or hermitian", &symmetry));
  CheckText(text, format != ARRAY || field != PATTERN, "an array has values, so it cannot be a pattern");
  CheckText(text, field != COMPLEX || PetscDefined(USE_COMPLEX),
            "the values are complex, and this PETSc is real; build sellhip for a complex PETSc");
  market->format   = (Format)format;
  market->field    = (Field)field;
  market->symmetry = (Symmetry)symmetry;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode ReadSize(Market *market, const Demand *demand)
{
  Text  *text = &market->text;
  double rows = 0, columns = 0, entries = 0, stored;
  char   place[PETSC_MAX_PATH_LEN + 32];

  PetscFunctionBeginUser;
  PetscCall(TextNextLine(text, PETSC_TRUE));
  CheckText(text, !text->at_end, "the file is truncated: it ends before the line that gives the size");
  CheckText(text, text->count == (market->format == ARRAY ? 2 : 3), "the size line has %d words, and needs %s",
            text->count, market->format == ARRAY ? "2: rows and columns" : "3: rows, columns and entries");
  PetscCall(TextGetWholeNumber(text, 0, "number of rows", &rows));
  PetscCall(TextGetWholeNumber(text, 1, "number of columns", &columns));
  CheckText(text, market->symmetry == GENERAL || rows == columns, "a %s matrix is square, and this is %.15g by %.15g",
            symmetries[market->symmetry], rows, columns);
  if (market->format == COORDINATE) PetscCall(TextGetWholeNumber(text, 2, "number of entries", &entries));
  else if (market->symmetry == GENERAL) entries = rows * columns;
  else entries = rows * (market->symmetry == SKEW_SYMMETRIC ? rows - 1 : rows + 1) / 2;
  stored = market->symmetry == GENERAL ? entries : 2 * entries;
  snprintf(place, sizeof(place), "%s:%lld", text->path, text->line_number);
  PetscCall(CsrCheckSize(place, (CsrSize){rows, columns, stored, PETSC_TRUE}, demand));
  PetscCall(TripletsAllocate((PetscInt)stored, &market->triplets));
  market->rows     = (PetscInt)rows;
  market->columns  = (PetscInt)columns;
  market->promised = (PetscInt)entries;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode ReadIndex(const Text *text, int word, const char what[], PetscInt limit, PetscInt *index)
{
  double value = 0;

  PetscFunctionBeginUser;
  PetscCall(TextGetWholeNumber(text, word, what, &value));
  CheckText(text, value >= 1 && value <= (double)limit, "%s %.40s is out of range: use 1 to %" PetscInt_FMT, what,
            text->words[word], limit);
  *index = (PetscInt)value - 1;
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* An array's entry goes to the `row` and `column` that are passed in. */
static PetscErrorCode ReadEntry(Market *market, PetscInt row, PetscInt column)
{
  const Text *text    = &market->text;
  const int   indices = market->format == COORDINATE ? 2 : 0;
  const int   parts   = market->field == PATTERN ? 0 : market->field == COMPLEX ? 2 : 1;
  double      part[2] = {1, 0};
  PetscScalar value;

  PetscFunctionBeginUser;
  CheckText(text, text->count == indices + parts, "the line has %d words, and an entry of a %s %s file has %d",
            text->count, formats[market->format], fields[market->field], indices + parts);
  if (indices) PetscCall(ReadIndex(text, 0, "row", market->rows, &row));
  if (indices) PetscCall(ReadIndex(text, 1, "column", market->columns, &column));
  for (int i = 0; i < parts; i++) PetscCall(TextGetReal(text, indices + i, "value", &part[i]));
#if defined(PETSC_USE_COMPLEX)
  value = PetscCMPLX(part[0], part[1]);
#else
  value = part[0];
#endif
  CheckText(text, market->symmetry != SKEW_SYMMETRIC || row != column || value == 0,
            "a skew-symmetric matrix has only zeros on its diagonal");
  if (row < column && !market->first_line_above) market->first_line_above = text->line_number;
  if (row > column && !market->first_line_below) market->first_line_below = text->line_number;
  TripletsAppend(&market->triplets, row, column, value);
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* An array lists its columns in turn, and of a matrix with a symmetry only their lower part. */
static PetscInt FirstListedRow(const Market *market, PetscInt column)
{
  return market->symmetry == GENERAL ? 0 : column + (market->symmetry == SKEW_SYMMETRIC);
}

static PetscErrorCode ReadEntries(Market *market)
{
  Text    *text = &market->text;
  PetscInt row = FirstListedRow(market, 0), column = 0;

  PetscFunctionBeginUser;
  for (PetscInt k = 0; k < market->promised; k++) {
    PetscCall(TextNextLine(text, PETSC_TRUE));
    CheckText(text, !text->at_end,
              "the file is truncated: it ends after %" PetscInt_FMT " of %" PetscInt_FMT " entries", k,
              market->promised);
    PetscCall(ReadEntry(market, row, column));
    if (++row == market->rows) row = FirstListedRow(market, ++column);
  }
  PetscCall(TextNextLine(text, PETSC_TRUE));
  CheckText(text, text->at_end, "the file goes on after the %" PetscInt_FMT " entries that its size line promises",
            market->promised);
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Either triangle may hold an entry, but one that is in both would be counted twice. */
static PetscErrorCode CheckNoneIsMirrored(Market *market)
{
  const Triplets *given = &market->triplets;
  PetscInt        row = 0, column = 0, place = -1;
  Csr             csr;

  PetscFunctionBeginUser;
  if (!market->first_line_above || !market->first_line_below) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(CsrFromTriplets(market->rows, market->columns, given, &csr));
  for (PetscInt k = 0; k < given->count && place < 0; k++) {
    row    = given->column[k];
    column = given->row[k];
    if (row != column)
      PetscCall(
          PetscFindInt(column, csr.row_start[row + 1] - csr.row_start[row], csr.column + csr.row_start[row], &place));
  }
  PetscCall(CsrDestroy(&csr));
  market->text.line_number = PetscMax(market->first_line_above, market->first_line_below);
  CheckText(&market->text, place < 0,
            "both triangles are listed from here on, such as entry (%" PetscInt_FMT ", %" PetscInt_FMT
            ") and its mirror image; keep one triangle, or change \"%s\" to \"general\"",
            row + 1, column + 1, symmetries[market->symmetry]);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode AddMirrorImages(Market *market)
{
  Triplets      *triplets = &market->triplets;
  const PetscInt given    = triplets->count;

  PetscFunctionBeginUser;
  PetscCall(CheckNoneIsMirrored(market));
  for (PetscInt k = 0; k < given; k++) {
    PetscScalar value = triplets->value[k];

    if (market->symmetry == SKEW_SYMMETRIC) value = -value;
    if (market->symmetry == HERMITIAN) value = PetscConj(value);
    if (triplets->row[k] != triplets->column[k]) TripletsAppend(triplets, triplets->column[k], triplets->row[k], value);
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Read(Market *market, const Demand *demand, Csr *csr)
{
  PetscFunctionBeginUser;
  PetscCall(ReadBanner(market));
  PetscCall(ReadSize(market, demand));
  PetscCall(ReadEntries(market));
  if (market->symmetry != GENERAL) PetscCall(AddMirrorImages(market));
  PetscCall(CsrFromTriplets(market->rows, market->columns, &market->triplets, csr));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode CsrReadMatrixMarket(const char path[], const Demand *demand, Csr *csr)
{
  Market         market = {0};
  PetscErrorCode outcome;

  PetscFunctionBeginUser;
  PetscCall(TextOpen(path, &market.text));
  outcome = Read(&market, demand, csr);
  TextClose(&market.text);
  PetscCall(TripletsDestroy(&market.triplets));
  PetscCall(outcome);
  PetscFunctionReturn(PETSC_SUCCESS);
}
